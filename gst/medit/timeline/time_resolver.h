#pragma once

#include <functional>
#include <map>

#include "medit/timeline/cut_list.h"

namespace medit {

/// The timecode of a video's first frame.
struct StartTimecode {
  Time time{};
  bool is_drop_frame = false;
  bool is_known = false;
};

/// The properties of a source video that are needed to resolve the times of a cut.
struct VideoInfo {
  FrameRate frame_rate;
  StartTimecode start_timecode;
  std::function<Time()> get_duration;
};

/// Converts the TimeSpec values of a cut list to times relative to the first frame of each cut's
/// source.
class TimeResolver {
 public:
  /// Returns the VideoInfo of a cut's source, or nullopt if the video is unavailable. It is called
  /// once per source.
  using VideoInfoProvider = std::function<std::optional<VideoInfo>(const Cut&)>;

  TimeResolver(const CutList& cut_list, VideoInfoProvider video_info_provider);

  /// Returns the source range of `cut`, which can be negative or reversed; see validate_range().
  /// Throws if a timecode cannot be resolved.
  [[nodiscard]] TimeRange resolve_range(const Cut& cut);
  /// Returns the start timecode that resolve_range() subtracts from the times of `cut`.
  [[nodiscard]] StartTimecode get_start_timecode(const Cut& cut);
  [[nodiscard]] const std::optional<VideoInfo>& get_video_info(const Cut& cut);
  [[nodiscard]] std::optional<FrameRate> get_timecode_rate(const Cut& cut);

 private:
  struct SourceState {
    std::vector<const Cut*> cuts;
    bool is_probed = false;
    std::optional<VideoInfo> video_info;
    std::optional<bool> is_timecode_relative;
  };

  Time resolve_time_spec(const TimeSpec& time_spec, const Cut& cut);
  bool is_timecode_relative(const Cut& cut, const VideoInfo& video_info);

  const CutList& cut_list_;
  VideoInfoProvider video_info_provider_;
  std::map<std::string, SourceState> sources_;
};

/// The source ranges of a cut list, not snapped to frames.
struct ResolvedCuts {
  std::vector<TimeRange> ranges;
  std::vector<const Cut*> valid_cuts;  ///< The cut that corresponds to each element of `ranges`.
  /// One error message for each cut that is unparsed, negative, reversed or empty.
  std::vector<std::string> error_messages;

  /// Returns the number of valid and invalid cuts.
  [[nodiscard]] std::size_t get_cut_count() const { return ranges.size() + error_messages.size(); }
  /// Returns the total duration of `ranges`, clamped to kMaxTime.
  [[nodiscard]] Time get_duration() const;
};

[[nodiscard]] ResolvedCuts resolve_cuts(const CutList& cut_list,
                                        const std::optional<VideoInfo>& video_info);

/// Throws if `range` has a negative time or ends before it starts. `start_timecode` is the offset
/// that was subtracted from it, for the error message.
void validate_range(TimeRange range, const StartTimecode& start_timecode);

}  // namespace medit
