#include "medit/util/frame_rate.h"

#include <format>

#include "medit/util/time.h"

namespace medit {
namespace {

constexpr std::int64_t kNanosecondsPerSecond = Time{1s}.count();

/// Returns `value` * `multiplier` / `divisor`, rounded to nearest, without intermediate overflow.
std::int64_t scale_integer_rounded(std::int64_t value, std::int64_t multiplier,
                                   std::int64_t divisor) {
  const __int128 product = static_cast<__int128>(value) * multiplier;
  const __int128 rounding_offset = product < 0 ? -divisor / 2 : divisor / 2;
  return static_cast<std::int64_t>((product + rounding_offset) / divisor);
}

}  // namespace

int FrameRate::get_nominal_fps() const {
  return static_cast<int>(scale_integer_rounded(numerator, 1, denominator));
}

Time FrameRate::convert_frames_to_time(std::int64_t frame_count) const {
  return Time{scale_integer_rounded(frame_count, denominator * kNanosecondsPerSecond, numerator)};
}

std::int64_t FrameRate::convert_time_to_frames(Time time) const {
  return scale_integer_rounded(time.count(), numerator, denominator * kNanosecondsPerSecond);
}

std::string format_frame_rate(FrameRate rate) {
  return rate.denominator == 1 ? std::to_string(rate.numerator)
                               : std::format("{}/{}", rate.numerator, rate.denominator);
}

}  // namespace medit
