#pragma once

#include <string>
#include <string_view>

namespace medit {

struct OutputFormat {
  std::string_view extension;
  const char* muxer_name;
  bool supports_subtitles = false;
  bool is_quicktime = false;
};

/// Returns the format for the extension of `path`, compared case-insensitively, or null if there is
/// none.
[[nodiscard]] const OutputFormat* find_output_format(const std::string& path);
/// Returns the supported extensions as a comma-separated list.
[[nodiscard]] std::string format_output_extensions();

}  // namespace medit
