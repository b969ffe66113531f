#include "medit/plan/splice_plan.h"

#include <algorithm>
#include <span>

#include "medit/util/log.h"

namespace medit {
namespace {

/// A long range that must be decoded is split at keyframes into segments of at least this many
/// frames, which workers process in parallel. Each split adds an intra frame and an encoder
/// initialisation.
constexpr std::size_t kMinSplitFrameCount = 150;

struct PlannedFrame {
  Time pts{};
  std::size_t packet_index = 0;  ///< The index in decode order.
  /// True for a leading picture of the CRA at which stream copy starts. It must be re-encoded.
  bool is_leading = false;
  bool is_starting_cra = false;  ///< True for a CRA picture at which stream copy may start.
  bool is_copied = false;
  bool should_decode = true;  ///< A stream-copied frame is decoded only to verify it.
};

bool is_displayed_within(const PacketInfo& packet, const TimeRange& pts_range) {
  return packet.is_displayed && pts_range.contains(packet.pts);
}

/// Returns the frames that are displayed in `pts_range`, in decode order. From each random access
/// point that permits stream copy, it sets `is_copied` on the longest run of packets that leaves no
/// gap in display order.
std::vector<PlannedFrame> plan_frames(const PacketIndex& packets, const TimeRange& pts_range) {
  // For each packet, the minimum PTS of the selected packets that follow it in decode order.
  std::vector<Time> min_following_pts(packets.size(), Time::max());
  for (std::size_t i = packets.size(); i-- > 1;) {
    const Time pts = is_displayed_within(packets[i], pts_range) ? packets[i].pts : Time::max();
    min_following_pts[i - 1] = std::min(pts, min_following_pts[i]);
  }

  std::vector<PlannedFrame> frames;
  bool is_copying = false;
  // The index of the first frame after the last point at which stream copy could end.
  std::size_t pending_frame_index = 0;
  Time max_pts = Time::min();
  Time cra_pts = Time::min();
  for (std::size_t i = 0; i < packets.size(); ++i) {
    const PacketInfo& packet = packets[i];
    const bool is_starting_cra = packet.random_access_type == RandomAccessType::cra && !is_copying;
    if (packet.random_access_type == RandomAccessType::closed_gop || is_starting_cra) {
      is_copying =
          max_pts < (is_starting_cra ? packet.pts : std::min(packet.pts, min_following_pts[i]));
      cra_pts = is_starting_cra ? packet.pts : Time::min();
      pending_frame_index = frames.size();
    }
    const bool is_selected = is_displayed_within(packet, pts_range);
    const bool is_leading = packet.pts < cra_pts;
    is_copying = is_copying && (is_leading || (is_selected && packet.is_copyable));
    if (!is_selected) continue;
    frames.push_back({packet.pts, i, is_leading, is_starting_cra});
    max_pts = std::max(max_pts, packet.pts);
    if (!is_copying || max_pts >= min_following_pts[i]) continue;
    for (; pending_frame_index < frames.size(); ++pending_frame_index)
      frames[pending_frame_index].is_copied = !frames[pending_frame_index].is_leading;
  }
  return frames;
}

/// Clears `should_decode` on the stream-copied frames of each GOP in which no copied packet has
/// `should_verify` set. `frames` must be in decode order.
void skip_verifying_intact_gops(const PacketIndex& packets, std::vector<PlannedFrame>& frames) {
  const auto is_gop_start = [&](const PlannedFrame& frame) {
    return packets[frame.packet_index].random_access_type == RandomAccessType::closed_gop;
  };
  const auto should_verify_frame = [&](const PlannedFrame& frame) {
    return frame.is_copied && packets[frame.packet_index].should_verify;
  };
  for (auto frame = frames.begin(); frame != frames.end();) {
    const auto gop_end = std::find_if(frame + 1, frames.end(), is_gop_start);
    const bool should_verify_gop = std::any_of(frame, gop_end, should_verify_frame);
    for (; frame != gop_end; ++frame) frame->should_decode = should_verify_gop || !frame->is_copied;
  }
}

/// Returns the packets that a decoder needs to output `frames`, which must be in display order.
std::span<const PacketInfo> find_required_packets(const PacketIndex& packets,
                                                  std::span<const PlannedFrame> frames) {
  const auto [first_frame, last_frame] =
      std::ranges::minmax(frames, {}, &PlannedFrame::packet_index);
  std::size_t keyframe_index = first_frame.packet_index;
  while (keyframe_index > 0 &&
         (packets[keyframe_index].random_access_type == RandomAccessType::none ||
          packets[keyframe_index].pts > frames[0].pts))
    --keyframe_index;
  return std::span{packets}.subspan(keyframe_index, last_frame.packet_index - keyframe_index + 1);
}

/// Returns the frame count of the first segment of `frames`, which must be in display order.
std::size_t count_segment_frames(const PacketIndex& packets, std::span<const PlannedFrame> frames) {
  const PlannedFrame& first_frame = frames[0];
  for (std::size_t frame_count = 1; frame_count < frames.size(); ++frame_count) {
    const PlannedFrame& frame = frames[frame_count];
    if (frame.is_copied != first_frame.is_copied ||
        frame.should_decode != first_frame.should_decode)
      return frame_count;
    if (frame.is_copied && frame.is_starting_cra) return frame_count;
    const RandomAccessType random_access_type = packets[frame.packet_index].random_access_type;
    const bool can_split = random_access_type == RandomAccessType::closed_gop ||
                           (random_access_type != RandomAccessType::none && !first_frame.is_copied);
    if (first_frame.should_decode && can_split && frame_count >= kMinSplitFrameCount)
      return frame_count;
  }
  return frames.size();
}

/// Returns the maximum difference between the nth PTS in display order and the PTS of the nth
/// packet in decode order. `frames` is in display order, and `output_pts` has their output PTS.
Time compute_reorder_delay(std::span<const PlannedFrame> frames, std::span<const Time> output_pts) {
  std::vector<std::pair<std::size_t, Time>> decode_order_pts;
  decode_order_pts.reserve(frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    decode_order_pts.emplace_back(frames[i].packet_index, output_pts[i]);
  }
  std::ranges::sort(decode_order_pts);
  Time reorder_delay{};
  for (std::size_t i = 0; i < frames.size(); ++i) {
    reorder_delay = std::max(reorder_delay, output_pts[i] - decode_order_pts[i].second);
  }
  return reorder_delay;
}

/// Appends the segments and the frame start times of `merged_clip` to `plan`.
void plan_merged_clip(const Timeline& timeline, const Clip& merged_clip, const PacketIndex& packets,
                      SplicePlan& plan) {
  const TimeRange pts_range = merged_clip.get_pts_range();
  std::vector<PlannedFrame> frames = plan_frames(packets, pts_range);
  skip_verifying_intact_gops(packets, frames);
  std::ranges::sort(frames, {}, &PlannedFrame::pts);
  for (std::span<const PlannedFrame> remaining_frames = frames; !remaining_frames.empty();) {
    const auto segment_frames =
        remaining_frames.first(count_segment_frames(packets, remaining_frames));
    remaining_frames = remaining_frames.subspan(segment_frames.size());
    const std::size_t first_frame_index = plan.frame_start_times.size();
    for (const PlannedFrame& frame : segment_frames) {
      plan.frame_start_times.push_back(merged_clip.to_output_time(frame.pts));
    }
    const auto output_pts = std::span{plan.frame_start_times}.subspan(first_frame_index);
    const PlannedFrame& first_frame = segment_frames[0];
    if (first_frame.is_copied) {
      plan.reorder_delay =
          std::max(plan.reorder_delay, compute_reorder_delay(segment_frames, output_pts));
    }
    const auto required_packets = find_required_packets(packets, segment_frames);
    const SpliceSegment segment{
        .method =
            first_frame.is_copied ? SpliceSegment::Method::copy : SpliceSegment::Method::encode,
        .source_range = {first_frame.pts,
                         remaining_frames.empty() ? pts_range.end : remaining_frames[0].pts},
        .first_frame_index = first_frame_index,
        .frame_count = segment_frames.size(),
        .decoded_frame_count = first_frame.should_decode ? required_packets.size() : 0,
        .decode_start_time = required_packets[0].pts,
        .clip_index = timeline.find_clip_index(output_pts[0])};
    MEDIT_DEBUG(plan,
                "segment {}: {} {} frames of clip {}, source range [{}, {}); decode {} frames",
                plan.segments.size(), first_frame.is_copied ? "copy" : "encode",
                segment.frame_count, segment.clip_index, format_time(segment.source_range.start),
                format_time(segment.source_range.end), segment.decoded_frame_count);
    plan.segments.push_back(segment);
  }
}

}  // namespace

std::size_t SplicePlan::get_frame_count(SpliceSegment::Method method) const {
  std::size_t frame_count = 0;
  for (const SpliceSegment& segment : segments)
    frame_count += segment.method == method ? segment.frame_count : 0;
  return frame_count;
}

SplicePlan plan_splice(const Timeline& timeline, const PacketIndexer& index_packets) {
  SplicePlan plan;
  for (const Clip& merged_clip : timeline.get_merged_clips())
    plan_merged_clip(timeline, merged_clip, index_packets(merged_clip), plan);
  plan.frame_start_times.push_back(timeline.get_duration());
  MEDIT_INFO(plan, "splice plan: {} segments, {} frames copied, {} encoded, reorder delay {}",
             plan.segments.size(), plan.get_frame_count(SpliceSegment::Method::copy),
             plan.get_frame_count(SpliceSegment::Method::encode), format_time(plan.reorder_delay));
  return plan;
}

}  // namespace medit
