#pragma once

#include "medit/demux/demuxer.h"
#include "medit/plan/cues.h"

namespace medit {

/// Returns whether `caps` are a text format that SubtitleTrack can read. Bitmap subtitles, and
/// formats that the demuxer does not convert to text, are not supported.
[[nodiscard]] bool is_text_subtitle(const Caps& caps);

/// Reads the cues of one subtitle track as plain text. It is not thread-safe.
class SubtitleTrack {
 public:
  /// `origin` is the container time of the first video frame.
  SubtitleTrack(const Container& container, int track_index, Time origin,
                const std::stop_token& stop_token);

  [[nodiscard]] const StreamInfo& get_stream_info() const { return stream_info_; }
  /// Returns whether read_cues() has removed styling from any cue.
  [[nodiscard]] bool has_dropped_styling() const { return has_dropped_styling_; }

  /// Returns the cues that are displayed during `range`. It may also return cues outside `range`.
  [[nodiscard]] std::vector<Cue> read_cues(TimeRange range, const std::stop_token& stop_token);

 private:
  std::string to_plain_text(std::string_view cue_data);

  Demuxer demuxer_;
  Time origin_;
  StreamInfo stream_info_;
  bool has_dropped_styling_ = false;
};

}  // namespace medit
