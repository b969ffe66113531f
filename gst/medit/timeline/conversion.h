#pragma once

#include "medit/timeline/time_resolver.h"

namespace medit {

struct ConversionResult {
  std::string text;
  std::size_t cut_count = 0;
  std::vector<std::string> warnings;
};

/// Returns the supported extensions as ".json, .otio, ...", for messages.
[[nodiscard]] std::string format_cut_list_extensions();
[[nodiscard]] bool has_cut_list_extension(const std::string& path);

/// Serialises `cut_list` in the format that the extension of `output_path` selects; no file is
/// written. `video_path` is the default source of the cuts, or empty.
[[nodiscard]] ConversionResult convert_cut_list(
    const CutList& cut_list, const std::string& output_path, const std::string& video_path,
    const TimeResolver::VideoInfoProvider& video_info_provider);

}  // namespace medit
