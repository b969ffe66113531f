#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "medit/plan/packet_info.h"
#include "medit/timeline/timeline.h"

namespace medit {

/// Consecutive output frames that are either all stream-copied or all re-encoded. The packets of a
/// segment reference no frame outside it.
struct SpliceSegment {
  enum class Method { copy, encode };

  Method method = Method::encode;
  TimeRange source_range;  ///< The range that contains the source PTS of its frames only.
  std::size_t first_frame_index = 0;  ///< The index of its first frame in the output.
  std::size_t frame_count = 0;
  /// The number of frames to decode, including pre-roll. A stream-copied segment is decoded only to
  /// detect corruption; otherwise this is 0.
  std::size_t decoded_frame_count = 0;
  Time decode_start_time{};    ///< The PTS of the packet at which decoding starts.
  std::size_t clip_index = 0;  ///< The timeline index of the clip in which the segment starts.

  bool operator==(const SpliceSegment&) const = default;
};

struct SplicePlan {
  std::vector<SpliceSegment> segments;  ///< The segments, in output order.
  /// The output PTS of each frame in display order, followed by the end time of the last frame.
  std::vector<Time> frame_start_times;
  /// The constant offset between DTS and PTS that is sufficient for all reordering in the output.
  Time reorder_delay{};

  [[nodiscard]] std::size_t get_frame_count() const { return frame_start_times.size() - 1; }
  /// Returns the number of frames in the segments that use `method`.
  [[nodiscard]] std::size_t get_frame_count(SpliceSegment::Method method) const;
};

/// Returns the packets that are required to decode the frames of `merged_clip`.
using PacketIndexer = std::function<PacketIndex(const Clip& merged_clip)>;

/// Plans the smart rendering of `timeline`: every packet that can be stream-copied is copied, and
/// the remaining frames are re-encoded.
[[nodiscard]] SplicePlan plan_splice(const Timeline& timeline, const PacketIndexer& index_packets);

}  // namespace medit
