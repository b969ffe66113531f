#include <algorithm>

#include "medit/plan/splice_plan.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

constexpr Time kFrameDuration = 40ms;

/// Returns the packets, in decode order, for `frame_types` in display order. I is a closed-GOP
/// keyframe, O an open-GOP keyframe, and R a CRA picture. Consecutive B-frames are decoded after
/// the frame that follows them.
PacketIndex make_packet_index(std::string_view frame_types) {
  PacketIndex packets;
  PacketIndex pending_b_frames;
  for (int i = 0; i < std::ssize(frame_types); ++i) {
    PacketInfo packet{.pts = i * kFrameDuration, .is_copyable = true};
    if (frame_types[i] == 'I') packet.random_access_type = RandomAccessType::closed_gop;
    if (frame_types[i] == 'R') packet.random_access_type = RandomAccessType::cra;
    if (frame_types[i] == 'O') packet.random_access_type = RandomAccessType::open_gop;
    (frame_types[i] == 'B' ? pending_b_frames : packets).push_back(packet);
    if (frame_types[i] == 'B') continue;
    packets.insert(packets.end(), pending_b_frames.begin(), pending_b_frames.end());
    pending_b_frames.clear();
  }
  return packets;
}

/// Plans a single clip with the frames [`start_frame_index`, `end_frame_index`) of `packets`.
SplicePlan plan_clip(const PacketIndex& packets, int start_frame_index, int end_frame_index) {
  const Clip clip{
      .source_range = {start_frame_index * kFrameDuration, end_frame_index * kFrameDuration},
      .first_frame_pts = start_frame_index * kFrameDuration};
  return plan_splice({.clips = {clip}}, [&](const Clip&) { return packets; });
}

/// Returns one character for each frame of `plan`: e if it is encoded, c if it is copied, and v if
/// it is copied and verified.
std::string format_methods(const SplicePlan& plan) {
  std::string method_codes;
  for (const SpliceSegment& segment : plan.segments) {
    const char copy_code = segment.decoded_frame_count > 0 ? 'v' : 'c';
    method_codes.append(segment.frame_count,
                        segment.method == SpliceSegment::Method::encode ? 'e' : copy_code);
  }
  return method_codes;
}

TEST(only_frames_before_the_first_keyframe_and_after_the_last_reference_are_encoded) {
  EXPECT_EQ(format_methods(plan_clip(make_packet_index("IBBPBBPIBBPBBP"), 4, 13)), "eeeccccee");
}

TEST(cut_from_a_keyframe_to_a_reference_frame_encodes_no_frames) {
  EXPECT_EQ(format_methods(plan_clip(make_packet_index("IBBPBBPIBBPBBP"), 0, 11)), "ccccccccccc");
}

TEST(cut_within_one_gop_is_decoded_from_its_keyframe_and_encoded) {
  const SplicePlan plan = plan_clip(make_packet_index("IPPPIPPPPP"), 6, 8);
  EXPECT_EQ(format_methods(plan), "ee");
  EXPECT_EQ(plan.segments[0].decoded_frame_count, 4);
}

TEST(stream_copy_continues_across_an_open_gop_but_does_not_start_at_one) {
  const PacketIndex packets = make_packet_index("IBBPBBOBBPIP");
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 12)), "cccccccccccc");
  EXPECT_EQ(format_methods(plan_clip(packets, 6, 12)), "eeeecc");
}

TEST(stream_copy_starts_at_a_cra_without_its_leading_pictures) {
  const PacketIndex packets = make_packet_index("IBBPBBRBBPBBRP");
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 14)), "cccccccccccccc");
  EXPECT_EQ(format_methods(plan_clip(packets, 2, 14)), "eeeecccccccc");
  EXPECT_EQ(format_methods(plan_clip(packets, 6, 7)), "c");
}

TEST(packet_with_lookahead_past_the_cut_end_is_not_copied) {
  PacketIndex packets = make_packet_index("IPPIPPPP");
  packets[1].lookahead_frame_count = packets[4].lookahead_frame_count =
      packets[5].lookahead_frame_count = 3;
  mark_lookahead_uncopyable(packets);
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 8)), "ccccceee");
}

TEST(uncopyable_packet_ends_stream_copy_until_the_next_keyframe) {
  PacketIndex packets = make_packet_index("IPPPIPPP");
  packets[2].is_copyable = false;
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 8)), "cceecccc");
}

TEST(only_a_gop_with_a_possibly_corrupt_packet_is_verified) {
  PacketIndex packets = make_packet_index("IPPIPPIPP");
  packets[4].should_verify = true;
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 9)), "cccvvvccc");
}

TEST(gop_followed_by_a_timestamp_gap_is_verified) {
  PacketIndex packets = make_packet_index("IPPIPPIPP");
  packets.erase(packets.begin() + 5);
  mark_timestamp_gaps(packets, 9 * kFrameDuration, kFrameDuration);
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 9)), "cccvvccc");
}

TEST(undisplayed_packet_is_not_copied) {
  PacketIndex packets = make_packet_index("IPPIPP");
  packets[0].is_displayed = false;
  EXPECT_EQ(format_methods(plan_clip(packets, 0, 6)), "eeccc");
}

TEST(long_encoded_range_is_split_into_segments_at_keyframes) {
  std::string frame_types;
  for (int gop_index = 0; gop_index < 6; ++gop_index) frame_types += "O" + std::string(99, 'P');
  const SplicePlan plan = plan_clip(make_packet_index(frame_types), 0, 600);
  EXPECT_EQ(plan.segments.size(), 3);
  EXPECT_EQ(plan.segments[1].source_range, TimeRange{200 * kFrameDuration, 400 * kFrameDuration});
  EXPECT_EQ(plan.segments[1].decoded_frame_count, 200);
}

/// Asserts that the stream-copied `segment` is a contiguous run of copyable packets that starts at
/// a random access point, and that no packet has a DTS greater than its PTS.
void expect_decodable_segment(const PacketIndex& packets, const SplicePlan& plan,
                              const SpliceSegment& segment) {
  const auto is_in_segment = [&](const PacketInfo& packet) {
    return segment.source_range.contains(packet.pts);
  };
  auto packet = std::ranges::find_if(packets, is_in_segment);
  EXPECT(packet->random_access_type == RandomAccessType::closed_gop ||
         packet->random_access_type == RandomAccessType::cra);
  const bool is_cra_start = packet->random_access_type == RandomAccessType::cra;
  const Time output_time_offset =
      plan.frame_start_times[segment.first_frame_index] - segment.source_range.start;
  for (std::size_t i = 0; i < segment.frame_count; ++i, ++packet) {
    while (is_cra_start && packet->pts < segment.source_range.start) ++packet;
    EXPECT(is_in_segment(*packet) && packet->is_copyable);
    EXPECT(plan.frame_start_times[segment.first_frame_index + i] - plan.reorder_delay <=
           packet->pts + output_time_offset);
  }
}

TEST(random_plan_contains_each_frame_once_and_copies_only_decodable_packets) {
  test::Rng rng{6};
  std::size_t copied_frame_count = 0;
  for (int iteration = 0; iteration < 3000; ++iteration) {
    std::string frame_types = "I";
    while (frame_types.size() < 60)
      frame_types += rng.choose_element(std::array{"P", "BP", "BBBP", "I", "BBO", "O", "BBR", "R"});
    PacketIndex packets = make_packet_index(frame_types);
    for (PacketInfo& packet : packets) {
      packet.is_copyable = !rng.generate_bool(50);
      packet.should_verify = rng.generate_bool(50);
    }
    const int start_frame_index = rng.generate_integer(0, 59);
    const int end_frame_index = rng.generate_integer(start_frame_index + 1, 60);
    const SplicePlan plan = plan_clip(packets, start_frame_index, end_frame_index);

    EXPECT_EQ(plan.get_frame_count(), end_frame_index - start_frame_index);
    Time next_pts = start_frame_index * kFrameDuration;
    for (const SpliceSegment& segment : plan.segments) {
      EXPECT_EQ(
          segment.source_range,
          TimeRange{next_pts, next_pts + static_cast<int>(segment.frame_count) * kFrameDuration});
      next_pts = segment.source_range.end;
      if (segment.method == SpliceSegment::Method::copy)
        expect_decodable_segment(packets, plan, segment);
    }
    EXPECT_EQ(next_pts, end_frame_index * kFrameDuration);
    copied_frame_count += plan.get_frame_count(SpliceSegment::Method::copy);
  }
  EXPECT(copied_frame_count > 10'000);
}

}  // namespace
}  // namespace medit
