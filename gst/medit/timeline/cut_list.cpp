#include "medit/timeline/cut_list.h"

#include <glib.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <ranges>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"
#include "medit/util/text_file.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

/// Runs `operation`, and changes the code of an Error that it throws from `old_code` to `new_code`.
template <typename Operation>
auto remap_error_code(ErrorCode old_code, ErrorCode new_code, const Operation& operation) {
  try {
    return operation();
  } catch (Error& error) {
    if (error.code == old_code) error.code = new_code;
    throw;
  }
}

/// Runs `operation`, which reads the cut list at `path`. Prefixes `path` to its errors, and reports
/// malformed UTF-8, JSON or CSV as ErrorCode::invalid_cut_list.
template <typename Operation>
auto run_with_cut_list_context(const std::string& path, const Operation& operation) {
  return remap_error_code(ErrorCode::invalid_data, ErrorCode::invalid_cut_list,
                          [&] { return with_error_context(path, operation); });
}

void read_document(const Json& document, CutList& cut_list) {
  is_otio_document(document) ? read_otio_cuts(document, cut_list)
                             : read_json_cuts(document, cut_list);
}

void read_cuts_in_detected_format(std::string_view text, CutList& cut_list) {
  const std::string extension = to_lowercase(fs::path{cut_list.path}.extension().string());
  const bool has_edl_extension = extension == ".edl";
  const bool has_csv_extension = extension == ".csv" || extension == ".tsv";
  const bool is_json = extension == ".json" || extension == ".otio" ||
                       (!has_edl_extension && !has_csv_extension &&
                        !regex_search_icase(R"(^\s*(?:[[{`]|$))", text).empty());
  if (is_json) {
    read_document(Json::parse(text), cut_list);
  } else if (has_edl_extension || (!has_csv_extension && has_edl_event(text))) {
    read_edl_cuts(text, cut_list);
  } else {
    read_csv_cuts(text, cut_list);
  }
}

/// Clears `Cut::source_path` if all cuts of `cut_list` have the same one. A timeline always names
/// its sources, and the default source replaces a single one.
void clear_single_source(CutList& cut_list) {
  const auto has_different_source = [](const Cut& first_cut, const Cut& second_cut) {
    return first_cut.source_path != second_cut.source_path;
  };
  if (std::ranges::adjacent_find(cut_list.cuts, has_different_source) != cut_list.cuts.end())
    return;
  for (Cut& cut : cut_list.cuts) cut.source_path.clear();
}

void resolve_relative_sources(CutList& cut_list) {
  for (Cut& cut : cut_list.cuts) {
    if (cut.source_path.empty()) continue;
    if (!regex_search_icase("^[a-z][a-z0-9+.-]+://", cut.source_path).empty()) {
      throw Error{ErrorCode::invalid_cut_list, "{}: source {} is a URL; expected a local file path",
                  cut_list.format_location(cut.number), quote_text(cut.source_path)};
    }
    cut.source_path = fs::path{cut_list.path}.parent_path() / cut.source_path;
  }
}

CutList build_cut_list(const std::string& path, const CutListOptions& options,
                       const std::function<void(CutList&)>& read_cuts) {
  CutList cut_list{.path = path, .is_prediction = options.is_prediction};
  run_with_cut_list_context(path, [&] { read_cuts(cut_list); });
  if (const std::size_t cut_count = cut_list.cuts.size() + cut_list.unparsed_cuts.size();
      cut_count > CutList::kMaxCutCount) {
    throw Error{ErrorCode::invalid_cut_list, "{}: cut count {} exceeds the limit of {}", path,
                cut_count, CutList::kMaxCutCount};
  }
  remap_error_code(ErrorCode::invalid_cut_list, ErrorCode::invalid_argument, [&] {
    if (!options.timecode_rate.empty())
      cut_list.timecode_rate = parse_frame_rate(options.timecode_rate);
    if (!options.start_timecode.empty())
      cut_list.start_timecode = parse_time(options.start_timecode);
  });
  if (cut_list.is_timeline) clear_single_source(cut_list);
  resolve_relative_sources(cut_list);
  if (!options.flatten) reject_unsupported_features(cut_list);
  for (const std::string& feature : cut_list.unsupported_features)
    cut_list.warnings.push_back(
        std::format("{}: {} is unsupported; ignored", cut_list.path, feature));
  MEDIT_DEBUG(timeline, "{}: parsed {} cuts ({} unparsed), is_timeline={}, is_prediction={}", path,
              cut_list.cuts.size(), cut_list.unparsed_cuts.size(), cut_list.is_timeline,
              cut_list.is_prediction);
  return cut_list;
}

}  // namespace

std::string CutList::format_location(int cut_number) const {
  return std::format("{}: cut {}", path, cut_number);
}

std::string convert_file_uri_to_path(const std::string& text) {
  const auto match_groups = regex_search_icase("^file:(?://(?:localhost)?)?(/.*)", text);
  if (match_groups.empty() || match_groups[1].starts_with("//")) return text;
  g_autofree gchar* path = g_uri_unescape_string(match_groups[1].c_str(), nullptr);
  return path ? path : match_groups[1];
}

std::string format_missing_sources_warning(const CutList& cut_list, std::size_t clip_count) {
  return std::format(
      "{}: {} distinct clips have no source file; using the default source for all of them",
      cut_list.path, clip_count);
}

void reject_unsupported_features(const CutList& cut_list) {
  constexpr std::size_t kMaxListedFeatureCount = 5;
  const std::vector<std::string>& features = cut_list.unsupported_features;
  if (features.empty()) return;
  auto feature_list = features | std::views::take(kMaxListedFeatureCount) |
                      std::views::join_with(std::string_view{"; "}) |
                      std::ranges::to<std::string>();
  if (features.size() > kMaxListedFeatureCount)
    feature_list += std::format("; and {} more", features.size() - kMaxListedFeatureCount);
  throw Error{ErrorCode::invalid_cut_list,
              "{}: unsupported timeline features ({}); enable the flatten option to ignore them",
              cut_list.path, feature_list};
}

std::string read_cut_list_text(const std::string& path) {
  return run_with_cut_list_context(path,
                                   [&] { return read_text_file(path, CutList::kMaxFileBytes); });
}

CutList parse_cut_list(std::string_view text, const std::string& path,
                       const CutListOptions& options) {
  return build_cut_list(path, options,
                        [&](CutList& cut_list) { read_cuts_in_detected_format(text, cut_list); });
}

CutList parse_cut_list_document(const Json& document, const std::string& path,
                                const CutListOptions& options) {
  return build_cut_list(path, options,
                        [&](CutList& cut_list) { read_document(document, cut_list); });
}

std::string resolve_source_path(const CutList& cut_list, const Cut& cut,
                                const std::string& default_source_path) {
  if (cut.source_path.empty()) return default_source_path;
  std::error_code ignored_error;
  if (!cut_list.is_timeline || fs::exists(cut.source_path, ignored_error)) return cut.source_path;
  const fs::path file_name = split_string(cut.source_path, "/\\").back();
  if (file_name == fs::path{default_source_path}.filename()) {
    MEDIT_DEBUG(timeline, "source {} does not exist; using the default source {}", cut.source_path,
                default_source_path);
    return default_source_path;
  }
  const fs::path sibling_path = fs::path{cut_list.path}.parent_path() / file_name;
  if (!fs::exists(sibling_path, ignored_error)) return cut.source_path;
  MEDIT_DEBUG(timeline, "source {} does not exist; using {}", cut.source_path,
              sibling_path.native());
  return sibling_path;
}

}  // namespace medit
