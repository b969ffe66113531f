#include "medit/render/output_format.h"

#include <algorithm>
#include <array>

#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr std::array kOutputFormats{
    OutputFormat{".mp4", "mp4mux", true, true}, OutputFormat{".m4v", "mp4mux", true, true},
    OutputFormat{".mov", "qtmux", true, true},  OutputFormat{".mkv", "matroskamux", true},
    OutputFormat{".webm", "webmmux"},           OutputFormat{".ts", "mpegtsmux"},
};

}  // namespace

const OutputFormat* find_output_format(const std::string& path) {
  const std::string lowercase_path = to_lowercase(path);
  const auto* match = std::ranges::find_if(kOutputFormats, [&](const OutputFormat& format) {
    return lowercase_path.ends_with(format.extension);
  });
  return match == kOutputFormats.end() ? nullptr : match;
}

std::string format_output_extensions() {
  std::string extension_list;
  for (const OutputFormat& format : kOutputFormats) {
    extension_list.append(extension_list.empty() ? "" : ", ").append(format.extension);
  }
  return extension_list;
}

}  // namespace medit
