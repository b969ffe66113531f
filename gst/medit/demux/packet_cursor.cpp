#include "medit/demux/packet_cursor.h"

namespace medit {
namespace {

constexpr std::size_t kMaxReadAheadBytes = 8 << 20;
/// The maximum number of frames that precede a frame in decode order and follow it in display
/// order, in any codec.
constexpr int kMaxReorderDepth = 16;
/// Packet loss within this many frames after the range may include the range's last frames.
constexpr int kTypicalReorderDepth = 3;
constexpr std::string_view kPacketLossReason = "packets are missing";

}  // namespace

bool PacketCursor::find_start_keyframe(std::unique_ptr<PacketStream>& stream,
                                       Time first_keyframe_pts) {
  bool has_start_keyframe = false;
  while (!is_complete_ && ready_bytes_ < kMaxReadAheadBytes) {
    std::optional<Packet> packet = stream->read_packet(stop_token_);
    if (!packet) {
      is_complete_ = true;
      break;
    }
    const bool is_first_keyframe = !has_start_keyframe && packet->pts == first_keyframe_pts;
    if (is_first_keyframe ||
        (packet->is_random_access_point() && packet->earliest_output_pts <= range_.start)) {
      *this = PacketCursor{range_, stop_token_};
      has_start_keyframe = true;
      packet->follows_packet_loss = false;
      if (packet->parsed_info.random_access_type != RandomAccessType::closed_gop)
        open_gop_pts_ = packet->pts;
    }
    const bool is_past_start =
        (packet->is_random_access_point() && packet->pts > first_keyframe_pts) ||
        (packet->is_displayed && packet->pts > std::max(range_.start, first_keyframe_pts + 1s));
    if (!has_start_keyframe && is_past_start) return false;
    if (has_start_keyframe) enqueue_packet(*std::move(packet));
  }
  if (has_start_keyframe && !is_complete_) stream_ = std::move(stream);
  return has_start_keyframe;
}

void PacketCursor::enqueue_packet(Packet packet) {
  if (packet.follows_packet_loss && trailing_frame_count_ <= kTypicalReorderDepth)
    packet.parsed_info.corruption_reason = kPacketLossReason;
  if (open_gop_pts_ && packet.pts < *open_gop_pts_) return;
  if (packet.is_random_access_point() && open_gop_pts_ != packet.pts) open_gop_pts_.reset();

  const bool is_after_range = packet.is_displayed && packet.pts >= range_.end;
  // A second field is part of the same frame as the preceding packet.
  const bool is_required_second_field = !packet.parsed_info.is_frame && pending_packets_.empty();
  const bool is_required = (packet.is_displayed && !is_after_range) || is_required_second_field ||
                           packet.parsed_info.corruption_reason == kPacketLossReason;
  if (is_after_range) {
    next_frame_pts_ = std::min(packet.pts, next_frame_pts_.value_or(packet.pts));
    is_complete_ = ++trailing_frame_count_ > kMaxReorderDepth ||
                   (packet.is_random_access_point() && follows_trailing_keyframe_);
  }
  follows_trailing_keyframe_ = is_after_range && packet.is_random_access_point();

  pending_packets_.push_back(std::move(packet));
  if (!is_required) return;
  for (Packet& pending_packet : pending_packets_) {
    ready_bytes_ += pending_packet.get_size();
    ready_packets_.push_back(std::move(pending_packet));
  }
  pending_packets_.clear();
}

std::optional<Packet> PacketCursor::read_packet() {
  throw_if_stop_requested(stop_token_);
  while (ready_packets_.empty() && !is_complete_) {
    if (auto packet = stream_->read_packet(stop_token_)) {
      enqueue_packet(*std::move(packet));
    } else {
      is_complete_ = true;
    }
  }
  if (ready_packets_.empty()) return {};
  Packet packet = std::move(ready_packets_.front());
  ready_packets_.pop_front();
  return packet;
}

}  // namespace medit
