#include "medit/demux/track.h"

#include <gst/video/video.h>

#include <algorithm>

#include "medit/codec/decoder_selection.h"
#include "medit/gstutil/caps.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr std::size_t kInitialFrameCount = 18;

FrameRate determine_frame_rate(const Caps& caps, std::vector<Time> frame_times) {
  FrameRate frame_rate;
  gst_structure_get_fraction(get_structure(caps), "framerate", &frame_rate.numerator,
                             &frame_rate.denominator);
  if (frame_rate.numerator > 0) return frame_rate;
  // Only the first two thirds are used, because reordering leaves gaps among the last timestamps.
  std::ranges::sort(frame_times);
  const std::size_t interval_count = frame_times.size() * 2 / 3;
  if (interval_count == 0 || interval_count >= frame_times.size() ||
      frame_times[interval_count] == frame_times[0])
    return {30, 1};
  gst_video_guess_framerate(
      to_clock_time(frame_times[interval_count] - frame_times[0]) / interval_count,
      &frame_rate.numerator, &frame_rate.denominator);
  return frame_rate.numerator > 0 ? frame_rate : FrameRate{1, 1};
}

}  // namespace

void Track::reopen_stream() {
  stream_ = std::make_unique<PacketStream>(container_, stream_id_);
  stream_->set_timestamp_mapper(timestamp_mapper_);
}

std::vector<Packet> Track::read_initial_packets(const std::stop_token& stop_token) {
  reopen_stream();
  std::vector<Packet> initial_packets;
  std::size_t displayed_frame_count = 0;
  while (displayed_frame_count < (stream_id_.kind == StreamKind::video ? kInitialFrameCount : 1)) {
    std::optional<Packet> packet = stream_->read_packet(stop_token);
    if (!packet) break;
    // The first packet has no earlier reference frames, so the container's keyframe flag suffices.
    const bool has_keyframe_flag =
        !GST_BUFFER_FLAG_IS_SET(packet->sample.buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
    if (initial_packets.empty() && !packet->is_random_access_point() && !has_keyframe_flag)
      continue;
    const bool is_undecodable =
        !initial_packets.empty() &&
        initial_packets[0].parsed_info.random_access_type != RandomAccessType::closed_gop &&
        packet->pts < initial_packets[0].pts;
    if (is_undecodable) continue;
    displayed_frame_count += packet->is_displayed ? 1 : 0;
    if (initial_packets.empty()) first_keyframe_ = packet->sample;
    packet->sample.buffer = {};
    initial_packets.push_back(*std::move(packet));
  }
  stream_info_ = stream_->get_stream_info();
  return initial_packets;
}

std::unique_ptr<Track> Track::open_video(const Container& container, int track_index,
                                         const std::stop_token& stop_token) {
  std::unique_ptr<Track> track{new Track{container, {StreamKind::video, track_index}}};
  std::vector<Packet> initial_packets = track->read_initial_packets(stop_token);
  if (track->stream_->has_missing_pts()) {
    MEDIT_INFO(demux, "{}: video track {} has frames without a PTS; falling back to DTS",
               container.path, track_index);
    track->timestamp_mapper_.has_pts = false;
    const Time first_pts = initial_packets.empty() ? 0s : initial_packets[0].pts;
    initial_packets = track->read_initial_packets(stop_token);
    if (!initial_packets.empty()) track->reorder_delay_ = first_pts - initial_packets[0].pts;
  }
  std::vector<Time> frame_times;
  for (const Packet& packet : initial_packets) {
    if (packet.is_displayed) frame_times.push_back(packet.pts);
  }
  if (frame_times.empty()) return {};

  const Time origin = std::ranges::min(frame_times);
  track->timestamp_mapper_.origin = origin;
  track->timestamp_mapper_.is_transport_stream = container.demuxer_factory == "tsdemux";
  track->stream_->set_timestamp_mapper(track->timestamp_mapper_);
  track->first_keyframe_pts_ = track->timestamp_mapper_.to_source_time(initial_packets[0].pts);
  track->frame_rate_ = determine_frame_rate(track->get_caps(), frame_times);
  track->declared_duration_ = track->stream_->get_declared_duration().value_or(kMaxTime);
  return track;
}

std::unique_ptr<Track> Track::open_audio(const Track& video_track, int track_index,
                                         const std::stop_token& stop_token) {
  std::unique_ptr<Track> track{new Track{video_track.container_, {StreamKind::audio, track_index}}};
  track->timestamp_mapper_ = video_track.timestamp_mapper_;
  track->timestamp_mapper_.has_pts = true;
  track->timestamp_mapper_.origin =
      video_track.timestamp_mapper_.origin.value_or(0s) + video_track.reorder_delay_;
  const std::vector<Packet> initial_packets = track->read_initial_packets(stop_token);
  if (initial_packets.empty()) return {};
  track->first_keyframe_pts_ = initial_packets[0].pts;
  track->declared_duration_ = video_track.declared_duration_;
  return track;
}

PacketCursor Track::read_range(TimeRange range, const std::stop_token& stop_token) {
  const std::scoped_lock lock{mutex_};
  if (!stream_) {
    reopen_stream();
    // A demuxer can seek only after it has parsed the headers.
    std::ignore = stream_->read_packet(stop_token);
  }
  // A demuxer without an index may seek past the target or between keyframes, so the seek is
  // retried with an exponentially increasing margin.
  const Time target_time = std::min(range.start, declared_duration_);
  for (Time seek_margin = 0s;; seek_margin = std::max<Time>(seek_margin * 3, 1s)) {
    PacketCursor cursor{range, stop_token};
    if (!stream_->seek_to_time(target_time - seek_margin)) break;
    if (cursor.find_start_keyframe(stream_, first_keyframe_pts_)) return cursor;
    MEDIT_DEBUG(demux, "{}: {} track {}: found no keyframe for {} with a seek margin of {}",
                container_.path, get_stream_kind_name(stream_id_.kind), stream_id_.index,
                format_time(range.start), format_time(seek_margin));
    if (target_time - seek_margin + timestamp_mapper_.origin.value_or(0s) <= 0s) break;
  }
  MEDIT_DEBUG(demux, "{}: {} track {}: reading from the start of the file to reach {}: {}",
              container_.path, get_stream_kind_name(stream_id_.kind), stream_id_.index,
              format_time(range.start), can_seek() ? "seeking failed" : "the file is not seekable");
  reopen_stream();
  PacketCursor cursor{range, stop_token};
  if (cursor.find_start_keyframe(stream_, first_keyframe_pts_)) return cursor;
  throw Error{ErrorCode::corrupt_stream,
              "no keyframe found for {}: the file was modified while it was being read",
              format_time(range.start)};
}

void Track::close_demuxer() {
  const std::scoped_lock lock{mutex_};
  stream_.reset();
}

std::vector<ElementSpec> Track::get_decoder_specs(unsigned thread_count) {
  const std::scoped_lock lock{mutex_};
  if (decoder_specs_.empty()) decoder_specs_ = find_decoder_specs(get_caps());
  std::vector<ElementSpec> element_specs = decoder_specs_;
  const std::string thread_count_string = std::to_string(thread_count);
  element_specs.back().properties = {{"max-threads", thread_count_string},
                                     {"threads", thread_count_string},
                                     {"n-threads", thread_count_string},
                                     {"max-errors", "0"}};
  return element_specs;
}

}  // namespace medit
