#pragma once

#include <string_view>
#include <variant>

#include "medit/util/time.h"

namespace medit {

/// An SMPTE timecode. It identifies a frame, so converting it to a time requires a frame rate.
struct Timecode {
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  int frames = 0;
  bool is_drop_frame = false;

  bool operator==(const Timecode&) const = default;
};

/// A time as specified in a cut list: either a Time or an unresolved Timecode.
using TimeSpec = std::variant<Time, Timecode>;

/// Parses `text` as seconds, MM:SS[.f], HH:MM:SS[.f], HH:MM:SS:FF or HH:MM:SS;FF.
[[nodiscard]] TimeSpec parse_time(std::string_view text);
/// Converts `seconds` to a Time, clamped to [-kMaxTime, kMaxTime].
[[nodiscard]] Time from_seconds(double seconds);

/// Parses `text` as a frame rate such as "25" or "30000/1001". A rounded NTSC rate such as "29.97"
/// yields the exact fraction.
[[nodiscard]] FrameRate parse_frame_rate(std::string_view text);

/// Converts `time_spec` to a Time. Throws if it is a timecode that is invalid at `timecode_rate`.
[[nodiscard]] Time resolve_time(const TimeSpec& time_spec, FrameRate timecode_rate);

/// Returns the timecode of `frame_index`. `is_drop_frame` is ignored if `rate` has no drop-frame
/// timecode.
[[nodiscard]] Timecode to_timecode(std::int64_t frame_index, FrameRate rate, bool is_drop_frame);

[[nodiscard]] std::string format_timecode(const Timecode& timecode);
/// Serialises `time_spec` losslessly, as input for a hash.
[[nodiscard]] std::string serialize_time_spec(const TimeSpec& time_spec);

}  // namespace medit
