#include "medit/demux/media_file.h"

#include <format>

#include "medit/gstutil/caps.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {

MediaFile::MediaFile(const std::string& file_path, int video_track_index,
                     const std::stop_token& stop_token) {
  with_error_context(file_path, [&] {
    container_ = identify_container(file_path);
    video_track_ = Track::open_video(container_, video_track_index, stop_token);
    if (!video_track_) {
      throw Error{ErrorCode::unsupported_format, "the file has no video track{}",
                  video_track_index > 0 ? std::format(" {}", video_track_index) : ""};
    }
  });
  const bool has_mp4_metadata =
      video_track_index < std::ssize(container_.mp4_metadata.video_tracks);
  track_counts_ = has_mp4_metadata ? container_.mp4_metadata.track_counts
                                   : video_track_->get_stream_info().track_counts;
  if (has_mp4_metadata) video_metadata_ = container_.mp4_metadata.video_tracks[video_track_index];

  const Caps& caps = video_track_->get_caps();
  MEDIT_INFO(demux, "{}: opened video track {}: {}, {}x{}, {}/{} fps; {} audio, {} subtitle tracks",
             file_path, video_track_index, describe_format(caps), get_int_field(caps, "width"),
             get_int_field(caps, "height"), video_track_->get_frame_rate().numerator,
             video_track_->get_frame_rate().denominator, track_counts_.get_count(StreamKind::audio),
             track_counts_.get_count(StreamKind::subtitle));
}

Track* MediaFile::get_audio_track(int track_index, const std::stop_token& stop_token) {
  if (track_index >= track_counts_.get_count(StreamKind::audio)) return nullptr;
  const std::scoped_lock lock{mutex_};
  if (!audio_tracks_.contains(track_index)) {
    audio_tracks_[track_index] = Track::open_audio(*video_track_, track_index, stop_token);
    const Track* track = audio_tracks_[track_index].get();
    MEDIT_INFO(demux, "{}: opened audio track {}: {}", get_path(), track_index,
               track ? describe_format(track->get_caps()) : "no packets");
  }
  return audio_tracks_[track_index].get();
}

std::unique_ptr<SubtitleTrack> MediaFile::open_subtitles(int track_index,
                                                         const std::stop_token& stop_token) {
  if (track_index >= track_counts_.get_count(StreamKind::subtitle)) return {};
  return std::make_unique<SubtitleTrack>(container_, track_index,
                                         video_track_->get_timestamp_mapper().origin.value_or(0s),
                                         stop_token);
}

StreamInfo MediaFile::get_stream_info(StreamId stream_id, const std::stop_token& stop_token) {
  if (stream_id.kind == StreamKind::audio) {
    const Track* audio_track = get_audio_track(stream_id.index, stop_token);
    return audio_track ? audio_track->get_stream_info() : StreamInfo{};
  }
  const std::scoped_lock lock{mutex_};
  if (!subtitle_stream_infos_.contains(stream_id.index)) {
    const auto subtitle_track = open_subtitles(stream_id.index, stop_token);
    subtitle_stream_infos_[stream_id.index] =
        subtitle_track ? subtitle_track->get_stream_info() : StreamInfo{};
  }
  return subtitle_stream_infos_[stream_id.index];
}

StartTimecode MediaFile::get_start_timecode() const {
  // Matroska stores the start timecode in a TIMECODE tag.
  const StreamInfo& stream_info = video_track_->get_stream_info();
  for (const GstTagList* tags : {stream_info.tags.get(), stream_info.file_tags.get()}) {
    const gchar* comment = nullptr;
    for (guint i = 0; gst_tag_list_peek_string_index(tags, GST_TAG_EXTENDED_COMMENT, i, &comment);
         ++i) {
      const auto groups = regex_search_icase(R"(^TIMECODE=(\d\d:\d\d:\d\d([:;])\d+)$)", comment);
      try {
        if (!groups.empty())
          return {resolve_time(parse_time(groups[1]), video_track_->get_frame_rate()),
                  groups[2] == ";", true};
      } catch (const Error&) {
        break;  // The timecode is invalid at the video's frame rate, so it is ignored.
      }
    }
  }
  return container_.mp4_metadata.start_timecode;
}

unsigned MediaFile::get_mp4_timescale() const {
  constexpr unsigned kMinTimescale = 600;
  constexpr unsigned kMinDerivedTimescale = 24'000;
  constexpr unsigned kMaxTimescale = 1'000'000;
  constexpr unsigned kFallbackTimescale = 90'000;
  const unsigned declared_timescale = video_metadata_.timescale;
  if (declared_timescale >= kMinTimescale && declared_timescale <= kMaxTimescale)
    return declared_timescale;
  const unsigned base_timescale =
      declared_timescale > 0 ? declared_timescale : video_track_->get_frame_rate().numerator;
  if (base_timescale > kMaxTimescale) return kFallbackTimescale;
  return base_timescale * ((kMinDerivedTimescale + base_timescale - 1) / base_timescale);
}

void MediaFile::close_demuxers() {
  video_track_->close_demuxer();
  const std::scoped_lock lock{mutex_};
  for (const auto& [track_index, track] : audio_tracks_) {
    if (track) track->close_demuxer();
  }
}

FrameLocation MediaFile::find_frame(Time time, const std::stop_token& stop_token) {
  PacketCursor cursor = video_track_->read_range({time, time + 1ns}, stop_token);
  std::optional<Time> keyframe_pts;
  std::optional<Time> frame_pts;
  Time duration{};
  while (const auto packet = cursor.read_packet()) {
    if (!keyframe_pts) keyframe_pts = packet->pts;
    if (!packet->is_displayed || packet->pts > time || packet->pts < frame_pts) continue;
    const GstBuffer* buffer = packet->sample.buffer.get();
    frame_pts = packet->pts;
    duration = GST_BUFFER_DURATION_IS_VALID(buffer) ? from_clock_time(buffer->duration) : 0s;
  }
  const std::optional<Time> next_frame_pts = cursor.get_next_frame_pts();
  // In this case, `time` is between the start of an edit list entry and that entry's first frame.
  if (!frame_pts && next_frame_pts) return find_frame(*next_frame_pts, stop_token);
  if (!frame_pts) throw Error{ErrorCode::corrupt_stream, "no frame found at {}", format_time(time)};
  if (duration <= 0s) duration = video_track_->get_frame_rate().convert_frames_to_time(1);
  return {{*frame_pts, next_frame_pts.value_or(*frame_pts + duration)},
          keyframe_pts.value_or(*frame_pts)};
}

void throw_if_corrupt(const Packet& packet) {
  if (packet.parsed_info.corruption_reason.empty()) return;
  throw Error{ErrorCode::corrupt_stream, "corrupt data at {}: {}", format_time(packet.pts),
              packet.parsed_info.corruption_reason};
}

}  // namespace medit
