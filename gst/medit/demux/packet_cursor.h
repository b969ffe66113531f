#pragma once

#include <deque>
#include <memory>

#include "medit/demux/packet_stream.h"

namespace medit {

/// Iterates over the packets that are required to decode the frames of a time range, in decode
/// order: from the last random access point before the range to the last packet displayed in it.
class PacketCursor {
 public:
  PacketCursor(TimeRange range, std::stop_token stop_token)
      : range_{range}, stop_token_{std::move(stop_token)} {}

  /// Searches `stream` from its current position for the range's random access point, and returns
  /// whether it was found. If so, it reads ahead, and takes ownership of `stream` only if the range
  /// exceeds the read-ahead limit. `first_keyframe_pts` is the PTS of the stream's first keyframe,
  /// which is also the starting point of any earlier range.
  [[nodiscard]] bool find_start_keyframe(std::unique_ptr<PacketStream>& stream,
                                         Time first_keyframe_pts);

  /// Returns the next packet, or nullopt after the last one. Corrupt packets are returned too; see
  /// ParsedPacketInfo::corruption_reason.
  [[nodiscard]] std::optional<Packet> read_packet();

  /// Returns the PTS of the first frame after the range, if there is one. The result is valid once
  /// read_packet() has returned nullopt.
  [[nodiscard]] std::optional<Time> get_next_frame_pts() const { return next_frame_pts_; }

  /// Returns whether the range ends before a closed GOP or at the end of the stream. The result is
  /// valid once read_packet() has returned nullopt.
  [[nodiscard]] bool is_at_gop_end() const {
    return pending_packets_.empty() ||
           pending_packets_[0].parsed_info.random_access_type == RandomAccessType::closed_gop;
  }

 private:
  void enqueue_packet(Packet packet);

  TimeRange range_;
  std::stop_token stop_token_;
  std::unique_ptr<PacketStream> stream_;

  std::deque<Packet> ready_packets_;
  std::size_t ready_bytes_ = 0;
  // The packets not displayed in the range, which are output only if a required packet follows.
  std::deque<Packet> pending_packets_;
  // The PTS of an open-GOP start keyframe, whose leading pictures reference unread packets.
  std::optional<Time> open_gop_pts_;
  std::optional<Time> next_frame_pts_;
  int trailing_frame_count_ = 0;  // The number of frames read whose PTS is after the range.
  bool follows_trailing_keyframe_ = false;
  bool is_complete_ = false;
};

}  // namespace medit
