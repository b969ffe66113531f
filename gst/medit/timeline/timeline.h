#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "medit/timeline/time_resolver.h"

namespace medit {

struct FrameLocation {
  TimeRange display_range;  ///< The interval from the frame's PTS to the next frame's PTS.
  /// The time of the packet at which decoding must start to produce the frame.
  Time decode_start_time{};
};

/// The frame timing of a source video, as make_timeline() requires it.
struct SourceFrames {
  std::size_t file_index = 0;  ///< The index that the caller assigns to the source file.
  FrameRate frame_rate;
  StartTimecode start_timecode;
  /// Returns the frame that is displayed at a source time, or the last frame if the time is past
  /// the end of the source.
  std::function<FrameLocation(Time)> find_frame;
};

/// A cut that is snapped to source frame boundaries and has a start time in the output.
struct Clip {
  int cut_number = 0;
  TimeRange source_range;
  /// The PTS of the first frame. It precedes `source_range.start` if the cut starts within a
  /// long-duration frame.
  Time first_frame_pts{};
  Time output_start_time{};
  std::string rationale;
  std::size_t file_index = 0;
  /// The time of the packet at which decoding must start to produce the first frame.
  Time decode_start_time{};

  [[nodiscard]] TimeRange get_output_range() const {
    return {output_start_time, output_start_time + source_range.get_duration()};
  }
  /// Returns the source range that contains the PTS of each of the clip's frames.
  [[nodiscard]] TimeRange get_pts_range() const { return {first_frame_pts, source_range.end}; }
  /// Returns the output PTS of the frame whose source PTS is `source_time`.
  [[nodiscard]] Time to_output_time(Time source_time) const {
    return output_start_time + std::max(source_time - source_range.start, Time{});
  }
  [[nodiscard]] Time to_source_time(Time output_time) const {
    return source_range.start + (output_time - output_start_time);
  }
};

struct Timeline {
  std::vector<Clip> clips;  ///< The clips in output order, without gaps; never empty.
  std::vector<std::string> warnings;

  [[nodiscard]] Time get_duration() const { return clips.back().get_output_range().end; }
  /// Returns the index of the clip that contains `output_time`, or of the last clip if
  /// `output_time` is past the end.
  [[nodiscard]] std::size_t find_clip_index(Time output_time) const;
  /// Returns the clips that overlap `output_range`, with consecutive clips merged if they are
  /// contiguous in the same source. Such a boundary needs no re-encoding, seek or fade.
  [[nodiscard]] std::vector<Clip> get_merged_clips(TimeRange output_range = {0s, kMaxTime}) const;
};

/// Snaps `time` to the nearer end of `frame_range`, the display interval of the frame at `time`; a
/// tie selects the start. Returns `time` if both ends are more than 100 ms away.
[[nodiscard]] Time snap_time_to_frame(Time time, const TimeRange& frame_range);

/// Builds the timeline of `cut_list` according to the time model in docs/cut-lists.md. The first
/// clip starts at `output_start_time`.
[[nodiscard]] Timeline make_timeline(
    const CutList& cut_list, const std::function<SourceFrames(const Cut&)>& get_source_frames,
    Time output_start_time = 0s);

}  // namespace medit
