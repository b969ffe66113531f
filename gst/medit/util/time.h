#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "medit/util/frame_rate.h"

namespace medit {

using Time = std::chrono::nanoseconds;
using namespace std::chrono_literals;

/// An upper bound on any video duration, small enough that sums do not overflow. Larger times in a
/// cut list are clamped to it.
inline constexpr Time kMaxTime = 100'000h;

/// The half-open interval [start, end).
struct TimeRange {
  Time start{};
  Time end{};

  [[nodiscard]] Time get_duration() const { return end - start; }
  [[nodiscard]] bool contains(Time time) const { return start <= time && time < end; }
  bool operator==(const TimeRange&) const = default;
};

[[nodiscard]] double to_seconds(Time time);
/// Formats `time` as "2:05.250" or "1:02:05.250".
[[nodiscard]] std::string format_time(Time time);

}  // namespace medit
