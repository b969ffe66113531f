#pragma once

#include <map>
#include <string>
#include <tuple>

#include "medit/util/time.h"

namespace medit {

/// Identifies a (video, annotator) pair. All timecodes of one pair have the same rate.
struct AnnotatorKey {
  std::string video_id;
  std::string annotator;  ///< An empty value matches every annotator of the video.

  /// Returns the quoted video ID and annotator, for diagnostics.
  [[nodiscard]] std::string get_display_name() const;
  bool operator<(const AnnotatorKey& other) const {
    return std::tie(video_id, annotator) < std::tie(other.video_id, other.annotator);
  }
};

using RateOverrides = std::map<AnnotatorKey, FrameRate>;

/// Reads `path` as JSON Lines, a JSON array or CSV. The columns are video_id, timecode_rate and,
/// optionally, annotator_index.
[[nodiscard]] RateOverrides read_rate_overrides(const std::string& path);

}  // namespace medit
