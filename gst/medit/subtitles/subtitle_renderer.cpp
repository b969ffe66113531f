#include "medit/subtitles/subtitle_renderer.h"

#include "medit/gstutil/caps.h"

namespace medit {
namespace {

/// Clips cues to `output_range`, and passes them to `on_sample` as UTF-8 buffers.
class CueWriter {
 public:
  CueWriter(TimeRange output_range, const SampleCallback& on_sample)
      : output_range_{output_range}, on_sample_{on_sample} {}

  void write_cues(const std::vector<Cue>& cues) {
    constexpr std::size_t kMaxTextBytes = 60'000;  // MP4 stores the text size in 16 bits.
    for (const Cue& cue : cues) {
      const TimeRange display_range{std::max(cue.time_range.start, output_range_.start),
                                    std::min(cue.time_range.end, output_range_.end)};
      if (display_range.get_duration() <= 0s) continue;
      const std::string utf8_text =
          take_string(g_utf8_make_valid(cue.text.substr(0, kMaxTextBytes).c_str(), -1));
      Buffer buffer{gst_buffer_new_memdup(utf8_text.data(), utf8_text.size())};
      buffer->pts = to_clock_time(display_range.start);
      buffer->duration = to_clock_time(display_range.get_duration());
      on_sample_({caps_, std::move(buffer)});
      has_written_cue_ = true;
    }
  }

  /// Writes a blank cue if no cue was written. With an empty track, mp4mux produces a file that
  /// players reject.
  void finish_track() {
    if (!has_written_cue_) write_cues({{output_range_, " "}});
  }

 private:
  TimeRange output_range_;
  const SampleCallback& on_sample_;
  Caps caps_ = parse_caps(kSubtitleCaps);
  bool has_written_cue_ = false;
};

}  // namespace

bool render_subtitles(EditSession& session, int track_index, TimeRange output_range,
                      const std::stop_token& stop_token, const SampleCallback& on_sample) {
  CueWriter writer{output_range, on_sample};
  bool has_dropped_styling = false;
  std::optional<std::size_t> open_source_index;
  std::unique_ptr<SubtitleTrack> track;
  for (const Clip& merged_clip : session.get_timeline().get_merged_clips(output_range)) {
    session.visit_clip_source(merged_clip, [&](MediaFile& source) {
      if (std::exchange(open_source_index, merged_clip.file_index) != merged_clip.file_index)
        track = source.open_subtitles(track_index, stop_token);
      if (!track || !is_text_subtitle(track->get_stream_info().caps)) return;
      writer.write_cues(
          retime_cues(track->read_cues(merged_clip.source_range, stop_token), merged_clip));
      has_dropped_styling = has_dropped_styling || track->has_dropped_styling();
    });
  }
  writer.finish_track();
  return has_dropped_styling;
}

void render_rationales(const Timeline& timeline, TimeRange output_range,
                       const SampleCallback& on_sample) {
  CueWriter writer{output_range, on_sample};
  writer.write_cues(make_rationale_cues(timeline));
  writer.finish_track();
}

}  // namespace medit
