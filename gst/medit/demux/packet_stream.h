#pragma once

#include <deque>
#include <memory>

#include "medit/codec/codec.h"
#include "medit/demux/demuxer.h"

namespace medit {

struct Packet {
  Sample sample;
  ParsedPacketInfo parsed_info;
  Time pts{};  ///< The presentation timestamp, in source time.
  /// The earliest PTS that is output if decoding starts at this packet. It equals `pts` unless an
  /// edit list excludes the packet.
  Time earliest_output_pts{};
  bool is_displayed = true;
  bool follows_packet_loss = false;

  [[nodiscard]] bool is_random_access_point() const {
    return parsed_info.random_access_type != RandomAccessType::none;
  }
  [[nodiscard]] bool is_displayed_during(const TimeRange& range) const {
    return is_displayed && range.contains(pts);
  }
  [[nodiscard]] std::size_t get_size() const { return gst_buffer_get_size(sample.buffer.get()); }
};

/// Maps the container timestamps of a stream to source time.
struct TimestampMapper {
  /// The container time of the source's first displayed frame, or nullopt until it has been read.
  std::optional<Time> origin;
  /// False if packets have only a DTS, as in AVI. The nth frame in display order then has the
  /// timestamp of the nth packet, and only a decoder can determine the display order.
  bool has_pts = true;
  /// If true, source times are rounded to 90 kHz ticks, because tsdemux rounds its timestamps
  /// differently after each seek.
  bool is_transport_stream = false;

  [[nodiscard]] Time to_source_time(Time container_time) const;
};

/// Reads packets from a Demuxer, parses their headers and maps their timestamps to source time.
class PacketStream {
 public:
  PacketStream(const Container& container, StreamId stream_id)
      : stream_kind_{stream_id.kind}, demuxer_{container, stream_id} {}

  [[nodiscard]] std::optional<Packet> read_packet(const std::stop_token& stop_token);
  [[nodiscard]] bool seek_to_time(Time source_time);

  void set_timestamp_mapper(const TimestampMapper& timestamp_mapper) {
    timestamp_mapper_ = timestamp_mapper;
  }
  /// Returns whether any frame that has been read had no PTS.
  [[nodiscard]] bool has_missing_pts() const { return has_missing_pts_; }
  [[nodiscard]] std::optional<Time> get_declared_duration() const {
    return demuxer_.query_duration();
  }

  [[nodiscard]] StreamInfo get_stream_info() { return demuxer_.get_stream_info(); }

 private:
  ParsedPacketInfo parse_sample(Sample& sample);
  [[nodiscard]] std::optional<Time> get_packet_time(const DemuxedPacket& packet) const;

  StreamKind stream_kind_;
  Demuxer demuxer_;
  TimestampMapper timestamp_mapper_;
  bool has_missing_pts_ = false;
  std::optional<Time> previous_packet_end_time_;

  std::unique_ptr<BitstreamParser> parser_;
  Caps demuxed_caps_;
};

}  // namespace medit
