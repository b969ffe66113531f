#include "medit/plan/decode_groups.h"

#include <algorithm>

namespace medit {
namespace {

/// This limit bounds memory use, because segments that are decoded out of output order are
/// buffered.
constexpr std::size_t kMaxDecodeGroupSize = 256;

/// Partitions `items` into consecutive groups. An item is appended to the last group if
/// `is_compatible_pair(item, group_member)` is true for every member of that group.
template <typename Item, typename Predicate>
std::vector<std::span<const Item>> group_items(std::span<const Item> items,
                                               Predicate is_compatible_pair) {
  std::vector<std::span<const Item>> groups;
  for (const Item& item : items) {
    if (!groups.empty() && groups.back().size() < kMaxDecodeGroupSize &&
        std::ranges::all_of(groups.back(), std::bind_front(is_compatible_pair, std::cref(item)))) {
      groups.back() = {groups.back().data(), groups.back().size() + 1};
    } else {
      groups.emplace_back(&item, 1);
    }
  }
  return groups;
}

}  // namespace

std::vector<DecodeGroup> make_decode_groups(const SplicePlan& plan, const Timeline& timeline) {
  return group_items<SpliceSegment>(
      plan.segments, [&](const SpliceSegment& segment, const SpliceSegment& group_member) {
        return segment.method == SpliceSegment::Method::encode &&
               group_member.method == segment.method &&
               group_member.decode_start_time == segment.decode_start_time &&
               timeline.clips[group_member.clip_index].file_index ==
                   timeline.clips[segment.clip_index].file_index &&
               (group_member.source_range.end <= segment.source_range.start ||
                segment.source_range.end <= group_member.source_range.start);
      });
}

std::vector<MergedClips> make_decode_groups(MergedClips merged_clips) {
  return group_items(merged_clips, [](const Clip& clip, const Clip& group_member) {
    return group_member.decode_start_time == clip.decode_start_time &&
           group_member.file_index == clip.file_index &&
           group_member.source_range.end <= clip.first_frame_pts;
  });
}

}  // namespace medit
