#include "medit/plan/packet_info.h"

#include <algorithm>

namespace medit {

void mark_timestamp_gaps(PacketIndex& packets, Time end_time, Time frame_duration) {
  std::vector<PacketInfo*> displayed_packets;
  for (PacketInfo& packet : packets) {
    if (packet.is_displayed && packet.pts < end_time) displayed_packets.push_back(&packet);
  }
  std::ranges::sort(displayed_packets, {}, &PacketInfo::pts);
  for (std::size_t i = 0; i < displayed_packets.size(); ++i) {
    PacketInfo& packet = *displayed_packets[i];
    const Time next_pts =
        i + 1 < displayed_packets.size() ? displayed_packets[i + 1]->pts : end_time;
    if (next_pts - packet.pts > frame_duration * 3 / 2) packet.should_verify = true;
  }
}

void mark_lookahead_uncopyable(PacketIndex& packets) {
  int following_frame_count = 0;
  for (std::size_t i = packets.size(); i-- > 0; ++following_frame_count) {
    if (packets[i].lookahead_frame_count > following_frame_count) packets[i].is_copyable = false;
    if (packets[i].random_access_type == RandomAccessType::closed_gop) return;
  }
}

}  // namespace medit
