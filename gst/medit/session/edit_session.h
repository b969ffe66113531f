#pragma once

#include <format>

#include "medit/decode/video_converter.h"
#include "medit/session/edit_context.h"
#include "medit/session/media_file_set.h"
#include "medit/timeline/timeline.h"

namespace medit {

/// Specifies the cut list and the default source of an EditSession.
struct EditRequest {
  std::string source_path;
  std::string cut_list_path;
  /// A non-empty `cut_list_text` is parsed instead of the contents of `cut_list_path`.
  std::string cut_list_text;
  CutListOptions cut_list_options;
  int video_track_index = 0;
  EditContext edit_context;
};

/// Identifies a range of the frames of one clip.
struct ClipRange {
  const Clip* clip = nullptr;
  TimeRange source_range;  ///< The source PTS range of the selected frames.
};

/// Holds the open sources of a cut list and the timeline resolved against them. It is thread-safe.
class EditSession {
 public:
  EditSession(const EditRequest& request, const std::stop_token& stop_token);
  /// Uses `cut_list` instead of the cuts of `request`. The first clip starts at
  /// `output_start_time`.
  EditSession(const EditRequest& request, CutList cut_list, Time output_start_time,
              const std::stop_token& stop_token);

  [[nodiscard]] const Timeline& get_timeline() const { return timeline_; }
  [[nodiscard]] MediaFileSet& get_sources() { return sources_; }
  [[nodiscard]] RenderCache& get_render_cache() { return *render_cache_; }
  /// Returns the source of the first clip. Frames of other sources are converted to its format.
  [[nodiscard]] MediaFile& get_first_source() {
    return sources_.get_source(timeline_.clips[0].file_index);
  }

  /// Calls `visitor` with the source of `clip`, and prefixes the cut's location and the source's
  /// path to any Error that it throws.
  template <typename Visitor>
  decltype(auto) visit_clip_source(const Clip& clip, Visitor&& visitor) {
    MediaFile& source = sources_.get_source(clip.file_index);
    return with_error_context(
        std::format("{}: {}", cut_list_.format_location(clip.cut_number), source.get_path()),
        [&]() -> decltype(auto) { return std::forward<Visitor>(visitor)(source); });
  }

  /// Acts as visit_clip_source() for a `visitor` that decodes all of `clip_ranges` in one pass. A
  /// corrupt_stream error is attributed to the cut of the first range that fails to decode.
  void visit_group_source(const std::vector<ClipRange>& clip_ranges,
                          const std::stop_token& stop_token,
                          const std::function<void(MediaFile&)>& visitor);
  /// Decodes `clip_range` and discards the frames. Throws if the stream is corrupt.
  void verify_range(const ClipRange& clip_range, unsigned thread_count,
                    const std::stop_token& stop_token);

  /// Returns the decoded keyframe at or before the start of the first clip, which determines the
  /// raw format of the output. Only the first call decodes it.
  [[nodiscard]] Sample get_first_frame(const std::stop_token& stop_token);
  /// Returns the output times of the keyframes before and after `output_time`. The start of a clip
  /// counts as a keyframe.
  [[nodiscard]] TimeRange find_adjacent_keyframes(Time output_time,
                                                  const std::stop_token& stop_token);

 private:
  std::shared_ptr<RenderCache> render_cache_;
  CutList cut_list_;
  MediaFileSet sources_;
  Timeline timeline_;
  std::mutex first_frame_mutex_;
  Sample first_frame_;
};

}  // namespace medit
