#pragma once

#include <algorithm>

#include "medit/util/error.h"
#include "medit/util/option_spec.h"
#include "medit/util/strings.h"

namespace medit {

/// The sampling rate of a video, and the size and JPEG quality of the sampled frames.
struct SamplingParams {
  static constexpr int kDefaultMaxDimension = 512;
  static constexpr int kMaxFrameCount = 1'000'000;

  /// The number of samples per second. If both `fps` and `frame_count` are 0, the rate is 1, or
  /// lower if that would exceed `max_frame_count`.
  double fps = 0;
  int frame_count = 0;  ///< The total number of samples, or 0 if unset.
  int max_frame_count = kMaxFrameCount;
  /// The frame width in pixels. If it is 0, neither dimension exceeds kDefaultMaxDimension.
  int width = 0;
  /// If true, no sample is moved to a frame that has a lower decoding cost.
  bool is_exact = false;
  int jpeg_quality = 85;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return {{"fps", "Number of samples per second", &fps, 1e-4, 1000},
            {"frames", "Total number of samples, evenly spaced", &frame_count, 1, kMaxFrameCount},
            {"width", "Frame width in pixels; by default neither dimension exceeds 512", &width, 16,
             8192},
            {"exact", "Never move a sample to a frame that is cheaper to decode", &is_exact},
            {"jpeg-quality", "JPEG quality, from 1 to 100", &jpeg_quality, 1, 100}};
  }
  [[nodiscard]] bool has_automatic_rate() const { return fps == 0 && frame_count == 0; }
  /// Returns the interval between the samples for `video_duration`. Throws if both `fps` and
  /// `frame_count` are set.
  [[nodiscard]] double get_interval_seconds(Time video_duration) const {
    if (frame_count > 0 && fps > 0) {
      throw Error{ErrorCode::invalid_argument, "fps={} and frames={} are mutually exclusive",
                  format_number(fps), frame_count};
    }
    if (frame_count > 0) return to_seconds(video_duration) / frame_count;
    return fps > 0 ? 1 / fps : std::max(1.0, to_seconds(video_duration) / max_frame_count);
  }
};

}  // namespace medit
