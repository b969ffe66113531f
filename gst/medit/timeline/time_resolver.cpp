#include "medit/timeline/time_resolver.h"

#include <algorithm>
#include <format>

#include "medit/util/error.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// The timecode and the frame index of the same frame can round to times that differ by this much.
constexpr Time kRoundingTolerance = 1us;

}  // namespace

TimeResolver::TimeResolver(const CutList& cut_list, VideoInfoProvider video_info_provider)
    : cut_list_{cut_list}, video_info_provider_{std::move(video_info_provider)} {
  for (const Cut& cut : cut_list.cuts) sources_[cut.source_path].cuts.push_back(&cut);
}

const std::optional<VideoInfo>& TimeResolver::get_video_info(const Cut& cut) {
  SourceState& source = sources_.at(cut.source_path);
  if (!source.is_probed) source.video_info = video_info_provider_(cut);
  source.is_probed = true;
  return source.video_info;
}

std::optional<FrameRate> TimeResolver::get_timecode_rate(const Cut& cut) {
  if (cut_list_.timecode_rate) return cut_list_.timecode_rate;
  // A timeline has a single timecode rate, even if its sources have different frame rates.
  const auto& video_info = get_video_info(cut_list_.is_timeline ? cut_list_.cuts[0] : cut);
  return video_info ? std::optional{video_info->frame_rate} : std::nullopt;
}

Time TimeResolver::resolve_time_spec(const TimeSpec& time_spec, const Cut& cut) {
  if (std::holds_alternative<Time>(time_spec)) return std::get<Time>(time_spec);
  if (const auto rate = get_timecode_rate(cut)) return resolve_time(time_spec, *rate);
  throw Error{ErrorCode::invalid_cut_list,
              "timecode {} requires a frame rate; specify the timecode rate or the source video",
              format_timecode(std::get<Timecode>(time_spec))};
}

/// Returns whether the cuts of the source of `cut` are relative to its embedded start timecode. No
/// cut may start before that timecode. A list that is not a timeline is zero-based unless all of
/// those cuts would start past the end of the source.
bool TimeResolver::is_timecode_relative(const Cut& cut, const VideoInfo& video_info) {
  SourceState& source = sources_.at(cut.source_path);
  if (source.is_timecode_relative) return *source.is_timecode_relative;
  Time min_start_time = kMaxTime;
  for (const Cut* source_cut : source.cuts) {
    try {
      min_start_time = std::min(min_start_time, resolve_time_spec(source_cut->start, *source_cut));
    } catch (const Error&) {
      continue;  // resolve_range() reports the error for that cut.
    }
  }
  const bool is_relative = min_start_time + kRoundingTolerance >= video_info.start_timecode.time &&
                           (cut_list_.is_timeline || min_start_time >= video_info.get_duration());
  MEDIT_DEBUG(timeline, "{}: embedded start timecode {} is {}: the earliest cut starts at {}",
              cut_list_.path, format_time(video_info.start_timecode.time),
              is_relative ? "applied" : "ignored", format_time(min_start_time));
  source.is_timecode_relative = is_relative;
  return is_relative;
}

StartTimecode TimeResolver::get_start_timecode(const Cut& cut) {
  if (cut_list_.start_timecode) {
    const auto* timecode = std::get_if<Timecode>(&*cut_list_.start_timecode);
    return {resolve_time_spec(*cut_list_.start_timecode, cut), timecode && timecode->is_drop_frame,
            true};
  }
  if (cut.start_timecode) return {.time = *cut.start_timecode, .is_known = true};
  const auto& video_info = get_video_info(cut);
  return video_info && video_info->start_timecode.is_known && is_timecode_relative(cut, *video_info)
             ? video_info->start_timecode
             : StartTimecode{};
}

TimeRange TimeResolver::resolve_range(const Cut& cut) {
  const Time start_offset = get_start_timecode(cut).time;
  const auto to_source_time = [&](const TimeSpec& time_spec) {
    const Time time = resolve_time_spec(time_spec, cut) - start_offset;
    return time < 0s && time > -kRoundingTolerance ? 0s : time;
  };
  return {to_source_time(cut.start), to_source_time(cut.end)};
}

Time ResolvedCuts::get_duration() const {
  Time total_duration{};
  for (const TimeRange& range : ranges)
    total_duration = std::min(total_duration + range.get_duration(), kMaxTime);
  return total_duration;
}

ResolvedCuts resolve_cuts(const CutList& cut_list, const std::optional<VideoInfo>& video_info) {
  ResolvedCuts resolved_cuts;
  TimeResolver resolver{cut_list, [&](const Cut&) { return video_info; }};
  for (const Cut& cut : cut_list.cuts) {
    try {
      TimeRange range = resolver.resolve_range(cut);
      if (video_info && range.end >= kMaxTime / 2) range.end = video_info->get_duration();
      validate_range(range, resolver.get_start_timecode(cut));
      if (range.get_duration() == 0s)
        throw Error{ErrorCode::invalid_cut_list, "range is empty: start and end are both {}",
                    format_time(range.start)};
      resolved_cuts.ranges.push_back(range);
      resolved_cuts.valid_cuts.push_back(&cut);
    } catch (const Error& error) {
      resolved_cuts.error_messages.push_back(
          std::format("{}: {}", cut_list.format_location(cut.number), error.what()));
    }
  }
  for (const auto& [cut_number, cut_value] : cut_list.unparsed_cuts)
    resolved_cuts.error_messages.push_back(cut_list.format_location(cut_number) +
                                           ": cannot be parsed");
  return resolved_cuts;
}

void validate_range(TimeRange range, const StartTimecode& start_timecode) {
  const Time min_time = std::min(range.start, range.end);
  if (min_time < 0s && start_timecode.time > 0s) {
    throw Error{ErrorCode::invalid_cut_list, "range begins {} before the start timecode",
                format_time(-min_time)};
  }
  if (min_time < 0s)
    throw Error{ErrorCode::invalid_cut_list, "time {} is negative", format_time(min_time)};
  if (range.end < range.start) {
    throw Error{ErrorCode::invalid_cut_list, "end time {} precedes start time {}",
                format_time(range.end), format_time(range.start)};
  }
}

}  // namespace medit
