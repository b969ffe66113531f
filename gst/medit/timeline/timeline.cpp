#include "medit/timeline/timeline.h"

#include <algorithm>
#include <format>

#include "medit/util/error.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr Time kMaxSnapDistance = 100ms;
/// Demuxers truncate timestamps to nanoseconds; that error must not decide a tie when snapping.
constexpr Time kSnapTolerance = 10ns;
/// A cut can end this far past the end of its source without a warning, because user input and
/// container timestamps can be rounded to milliseconds.
constexpr Time kEndOverrunTolerance = 2ms;

/// Snaps `cut` to the frame boundaries of `source_frames`. Returns nullopt if it contains no frame.
/// Sets `warning` if the cut is skipped or clamped.
std::optional<Clip> snap_cut(const Cut& cut, TimeResolver& resolver,
                             const SourceFrames& source_frames, std::string& warning) {
  const TimeRange requested_range = resolver.resolve_range(cut);
  const StartTimecode start_timecode = resolver.get_start_timecode(cut);
  validate_range(requested_range, start_timecode);
  const auto [first_frame_range, decode_start_time] =
      source_frames.find_frame(requested_range.start);
  if (requested_range.start > first_frame_range.end + kSnapTolerance) {
    throw Error{
        ErrorCode::invalid_cut_list, "start time {} is past the end of the source at {}{}",
        format_time(requested_range.start), format_time(first_frame_range.end),
        requested_range.start >= 1h && !start_timecode.is_known
            ? "; if the source's timecode does not start at zero, specify the start timecode"
            : ""};
  }
  const TimeRange last_frame_range = source_frames.find_frame(requested_range.end).display_range;
  const TimeRange source_range{snap_time_to_frame(requested_range.start, first_frame_range),
                               snap_time_to_frame(requested_range.end, last_frame_range)};
  if (source_range.get_duration() <= Time{}) {
    warning = std::format("range contains no frame ({} to {}); skipped",
                          format_time(requested_range.start), format_time(requested_range.end));
    return {};
  }
  if (requested_range.end > last_frame_range.end + kEndOverrunTolerance &&
      requested_range.end != kMaxTime) {
    warning = std::format(
        "end time {} is past the end of the source; clamped to the end of the video stream at {}, "
        "so any later audio is dropped",
        format_time(requested_range.end), format_time(last_frame_range.end));
  }
  return Clip{.cut_number = cut.number,
              .source_range = source_range,
              .first_frame_pts = source_range.start == first_frame_range.end
                                     ? first_frame_range.end
                                     : first_frame_range.start,
              .rationale = cut.rationale,
              .file_index = source_frames.file_index,
              .decode_start_time = decode_start_time};
}

}  // namespace

Time snap_time_to_frame(Time time, const TimeRange& frame_range) {
  if (time >= frame_range.end) return frame_range.end;
  const Time start_distance = time - frame_range.start;
  const Time end_distance = frame_range.end - time;
  if (std::min(start_distance, end_distance) > kMaxSnapDistance + kSnapTolerance) return time;
  return start_distance <= end_distance + kSnapTolerance ? frame_range.start : frame_range.end;
}

std::size_t Timeline::find_clip_index(Time output_time) const {
  const auto next_clip = std::ranges::upper_bound(clips, output_time, {}, &Clip::output_start_time);
  return next_clip == clips.begin() ? 0 : next_clip - clips.begin() - 1;
}

std::vector<Clip> Timeline::get_merged_clips(TimeRange output_range) const {
  std::vector<Clip> merged_clips;
  for (const Clip& clip : clips) {
    const bool is_contiguous = !merged_clips.empty() &&
                               merged_clips.back().source_range.end == clip.source_range.start &&
                               clip.first_frame_pts == clip.source_range.start &&
                               merged_clips.back().file_index == clip.file_index;
    if (is_contiguous) {
      merged_clips.back().source_range.end = clip.source_range.end;
    } else {
      merged_clips.push_back(clip);
    }
  }
  std::erase_if(merged_clips, [&](const Clip& clip) {
    return clip.get_output_range().end <= output_range.start ||
           clip.output_start_time >= output_range.end;
  });
  return merged_clips;
}

Timeline make_timeline(const CutList& cut_list,
                       const std::function<SourceFrames(const Cut&)>& get_source_frames,
                       Time output_start_time) {
  Timeline timeline{.warnings = cut_list.warnings};
  TimeResolver resolver{
      cut_list, [&](const Cut& cut) {
        const SourceFrames source_frames = get_source_frames(cut);
        return VideoInfo{source_frames.frame_rate, source_frames.start_timecode, [source_frames] {
                           return source_frames.find_frame(kMaxTime).display_range.end;
                         }};
      }};
  Time output_end_time = output_start_time;
  for (const Cut& cut : cut_list.cuts) {
    const std::string location = cut_list.format_location(cut.number);
    std::string warning;
    std::optional<Clip> clip;
    try {
      clip = with_error_context(
          location, [&] { return snap_cut(cut, resolver, get_source_frames(cut), warning); });
    } catch (const Error& error) {
      if (!cut_list.is_prediction || error.code != ErrorCode::invalid_cut_list) throw;
      timeline.warnings.push_back(std::format("{}; skipped", error.what()));
    }
    if (!warning.empty()) timeline.warnings.push_back(std::format("{}: {}", location, warning));
    if (!clip) continue;
    clip->output_start_time = output_end_time;
    output_end_time += clip->source_range.get_duration();
    if (output_end_time > kMaxTime)
      throw Error{ErrorCode::invalid_cut_list, "{}: output duration {} exceeds the limit of {}",
                  location, format_time(output_end_time), format_time(kMaxTime)};
    MEDIT_DEBUG(timeline, "{}: source range {} to {}, output start {}", location,
                format_time(clip->source_range.start), format_time(clip->source_range.end),
                format_time(clip->output_start_time));
    timeline.clips.push_back(*std::move(clip));
  }
  if (timeline.clips.empty()) {
    throw Error{ErrorCode::invalid_cut_list,
                "{}: no cut contains a frame, so the output would be empty{}", cut_list.path,
                timeline.warnings.empty() ? "" : std::format(" ({})", timeline.warnings[0])};
  }
  MEDIT_INFO(timeline, "{}: {} clips from {} cuts, output ends at {}", cut_list.path,
             timeline.clips.size(), cut_list.cuts.size(), format_time(output_end_time));
  return timeline;
}

}  // namespace medit
