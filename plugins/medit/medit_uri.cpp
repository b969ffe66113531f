#include "medit_uri.h"

#include <format>

#include "medit/gstutil/gst_ref.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr std::string_view kScheme = "medit://";
constexpr std::string_view kCutsQuery = "?cuts=";

/// Returns an empty string if `escaped_path` has a malformed percent escape.
std::string unescape_path(std::string_view escaped_path) {
  return take_string(g_uri_unescape_string(std::string{escaped_path}.c_str(), nullptr));
}

std::string escape_path(const std::string& path) {
  return take_string(g_uri_escape_string(path.c_str(), "/", FALSE));
}

}  // namespace

std::optional<MeditUri> MeditUri::from_string(std::string_view uri_text) {
  if (to_lowercase(uri_text.substr(0, kScheme.size())) != kScheme) return {};
  uri_text.remove_prefix(kScheme.size());
  const auto query_offset = uri_text.find(kCutsQuery);
  if (query_offset == std::string_view::npos) return {};
  MeditUri parsed_uri{unescape_path(uri_text.substr(0, query_offset)),
                      unescape_path(uri_text.substr(query_offset + kCutsQuery.size()))};
  if (parsed_uri.source_path.empty() || parsed_uri.cut_list_path.empty()) return {};
  return parsed_uri;
}

std::string MeditUri::to_string() const {
  return std::format("{}{}{}{}", kScheme, escape_path(source_path), kCutsQuery,
                     escape_path(cut_list_path));
}

}  // namespace medit
