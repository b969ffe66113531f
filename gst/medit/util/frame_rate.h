#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace medit {

/// A rational rate in video frames or audio samples per second.
struct FrameRate {
  int numerator = 0;
  int denominator = 1;

  /// Returns the nearest integer rate, at which timecode counts frames: 30 for 30000/1001.
  [[nodiscard]] int get_nominal_fps() const;
  /// Returns the duration of `frame_count` frames, rounded to the nearest nanosecond.
  [[nodiscard]] std::chrono::nanoseconds convert_frames_to_time(std::int64_t frame_count) const;
  /// Returns the index of the frame whose start is nearest to `time`.
  [[nodiscard]] std::int64_t convert_time_to_frames(std::chrono::nanoseconds time) const;
  bool operator==(const FrameRate&) const = default;
};

/// Formats `rate` as "25" or "30000/1001".
[[nodiscard]] std::string format_frame_rate(FrameRate rate);

}  // namespace medit
