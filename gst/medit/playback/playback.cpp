#include "medit/playback/playback.h"

#include "medit/audio/audio_renderer.h"
#include "medit/decode/frame_decoder.h"
#include "medit/gstutil/ordered_pool.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr std::size_t kMaxBufferedAudioBytes = 1 << 20;
/// More decoder threads increase latency and memory use, but not throughput.
constexpr unsigned kMaxDecoderThreadCount = 8;

/// Decodes the frames of `merged_clips` in `output_range` in one pass, and sets output timestamps.
void decode_clips(MediaFile& source, MergedClips merged_clips, TimeRange output_range,
                  const std::stop_token& stop_token, const SampleCallback& on_sample) {
  const TimeRange display_range{
      std::max(output_range.start, merged_clips.front().output_start_time),
      std::min(output_range.end, merged_clips.back().get_output_range().end)};
  std::vector<TimeRange> source_ranges;
  std::ranges::transform(merged_clips, std::back_inserter(source_ranges), &Clip::get_pts_range);
  source_ranges.back().end = merged_clips.back().to_source_time(display_range.end);
  if (display_range.start > merged_clips[0].output_start_time) {
    source_ranges[0].start =
        source.find_frame(merged_clips[0].to_source_time(display_range.start), stop_token)
            .display_range.start;
  }

  // A frame's duration extends to the next frame's PTS, so the output is delayed by one frame.
  Sample pending_frame;
  const auto emit_pending_frame = [&](Time end_time) {
    if (!pending_frame.buffer) return;
    pending_frame.buffer->duration = to_clock_time(end_time) - pending_frame.buffer->pts;
    on_sample(std::move(pending_frame));
  };
  const auto on_frame = [&](Time source_pts, Sample frame) {
    while (source_pts >= merged_clips[0].source_range.end) merged_clips = merged_clips.subspan(1);
    const Time output_pts =
        std::max(merged_clips[0].to_output_time(source_pts), display_range.start);
    emit_pending_frame(output_pts);
    GstBuffer* buffer = frame.buffer.make_writable();
    buffer->pts = to_clock_time(output_pts);
    buffer->dts = buffer->offset = buffer->offset_end = GST_CLOCK_TIME_NONE;
    GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_DELTA_UNIT);
    pending_frame = std::move(frame);
  };
  decode_frames(source.get_video_track(), source_ranges,
                std::min(get_core_count(), kMaxDecoderThreadCount), stop_token, on_frame);
  emit_pending_frame(display_range.end);
}

}  // namespace

Caps get_playback_caps(EditSession& session, const std::stop_token& stop_token) {
  return apply_orientation(session.get_first_frame(stop_token).caps,
                           session.get_first_source().get_video_metadata().orientation);
}

void play_clips(EditSession& session, MergedClips merged_clips, const Caps& output_caps,
                TimeRange output_range, const std::stop_token& stop_token,
                const SampleCallback& on_sample) {
  std::vector<ClipRange> clip_ranges;
  for (const Clip& clip : merged_clips) clip_ranges.push_back({&clip, clip.get_pts_range()});
  session.visit_group_source(clip_ranges, stop_token, [&](MediaFile& source) {
    VideoConverter converter{output_caps, source.get_video_metadata().orientation, on_sample};
    decode_clips(source, merged_clips, output_range, stop_token,
                 [&](Sample frame) { converter.push_frame(std::move(frame)); });
  });
}

void play_video(EditSession& session, TimeRange output_range, const std::stop_token& stop_token,
                const SampleCallback& on_sample) {
  const std::vector<Clip> merged_clips = session.get_timeline().get_merged_clips(output_range);
  const Caps output_caps = get_playback_caps(session, stop_token);
  const std::vector<MergedClips> decode_groups = make_decode_groups(merged_clips);
  MEDIT_INFO(playback, "playing {} clips in {} decode groups from {}, with caps {}",
             merged_clips.size(), decode_groups.size(), format_time(output_range.start),
             take_string(gst_caps_to_string(output_caps.get())));
  const auto run_job = [&](std::size_t job_index, const std::stop_token& job_stop_token,
                           const SampleCallback& on_job_sample) {
    play_clips(session, decode_groups[job_index], output_caps, output_range, job_stop_token,
               on_job_sample);
  };
  OrderedPool pool{decode_groups.size(), kPlaybackDecoderCount, kMaxBufferedFrameBytes, run_job};
  for (std::size_t i = 0; i < decode_groups.size(); ++i) pool.drain_next_job(stop_token, on_sample);
}

void play_audio(EditSession& session, const AudioSettings& settings, TimeRange output_range,
                const std::stop_token& stop_token, const SampleCallback& on_sample) {
  run_buffered_job(kMaxBufferedAudioBytes, stop_token, on_sample,
                   [&](const std::stop_token& job_stop_token, const SampleCallback& on_job_sample) {
                     render_audio(session, settings, output_range, job_stop_token, on_job_sample);
                   });
}

}  // namespace medit
