#include "medit/demux/packet_stream.h"

namespace medit {
namespace {

/// qtdemux rounds the bounds of an edit list entry and the sample timestamps independently.
constexpr Time kEditRoundingTolerance = 1us;

}  // namespace

Time TimestampMapper::to_source_time(Time container_time) const {
  constexpr FrameRate kMpegClockRate{90'000};
  if (!origin) return container_time;
  return is_transport_stream ? kMpegClockRate.convert_frames_to_time(
                                   kMpegClockRate.convert_time_to_frames(container_time - *origin))
                             : container_time - *origin;
}

ParsedPacketInfo PacketStream::parse_sample(Sample& sample) {
  if (stream_kind_ == StreamKind::audio)
    return {.random_access_type = RandomAccessType::closed_gop};
  if (sample.caps.get() != demuxed_caps_.get()) {
    if (!parser_) parser_ = find_codec(sample.caps).make_parser();
    demuxed_caps_ = sample.caps;
    parser_->set_caps(sample.caps);
  }
  const MappedBuffer mapped_buffer{sample.buffer.get()};
  ParsedPacketInfo parsed_info = parser_->parse_packet(
      mapped_buffer.get_bytes(),
      !GST_BUFFER_FLAG_IS_SET(sample.buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT));
  sample.caps = parser_->get_caps();
  return parsed_info;
}

/// Returns the best estimate of the display time of `packet`, in container time.
std::optional<Time> PacketStream::get_packet_time(const DemuxedPacket& packet) const {
  if (timestamp_mapper_.has_pts && packet.pts) return packet.pts;
  if (packet.dts) return packet.dts;
  return packet.pts ? packet.pts : previous_packet_end_time_;
}

std::optional<Packet> PacketStream::read_packet(const std::stop_token& stop_token) {
  while (auto demuxed_packet = demuxer_.read_packet(stop_token)) {
    const GstBuffer* buffer = demuxed_packet->sample.buffer.get();
    // Skip codec headers, which the caps also contain, and AVI's empty repeat-frame chunks.
    const bool is_header = GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_HEADER) &&
                           !demuxed_packet->pts && !demuxed_packet->dts;
    if (!demuxed_packet->sample.caps || is_header) continue;
    if (gst_buffer_get_size(demuxed_packet->sample.buffer.get()) == 0) continue;

    Packet packet{.sample = std::move(demuxed_packet->sample),
                  .follows_packet_loss = demuxed_packet->follows_packet_loss};
    packet.parsed_info = parse_sample(packet.sample);
    has_missing_pts_ = has_missing_pts_ || (packet.parsed_info.is_frame && !demuxed_packet->pts);
    const std::optional<Time> container_time = get_packet_time(*demuxed_packet);
    // After a seek, the demuxer may resume within a sequence of packets that have no timestamp.
    if (!container_time) continue;
    // If a PES packet contains several audio frames, only the first may have a timestamp.
    if (stream_kind_ == StreamKind::audio && !demuxed_packet->pts &&
        !GST_BUFFER_DURATION_IS_VALID(buffer))
      packet.parsed_info.random_access_type = RandomAccessType::none;
    previous_packet_end_time_ =
        *container_time +
        (GST_BUFFER_DURATION_IS_VALID(buffer) ? from_clock_time(buffer->duration) : 0s);

    TimeRange edit_range = demuxed_packet->edit_range;
    if (stream_kind_ == StreamKind::video && timestamp_mapper_.origin)
      edit_range.start = std::max(edit_range.start, *timestamp_mapper_.origin);
    packet.pts = timestamp_mapper_.to_source_time(*container_time);
    packet.earliest_output_pts =
        *container_time + kEditRoundingTolerance < edit_range.end
            ? timestamp_mapper_.to_source_time(std::max(*container_time, edit_range.start))
            : Time::max();
    packet.is_displayed = packet.parsed_info.is_frame &&
                          edit_range.contains(*container_time + kEditRoundingTolerance);
    return packet;
  }
  return {};
}

bool PacketStream::seek_to_time(Time source_time) {
  previous_packet_end_time_.reset();

  // In-band parameter sets from the previous position must not apply to the packets after the seek.
  parser_.reset();
  demuxed_caps_ = {};
  return demuxer_.seek_to_time(
      std::max<Time>(source_time + timestamp_mapper_.origin.value_or(0s), 0s));
}

}  // namespace medit
