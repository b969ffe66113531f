#pragma once

#include <span>

#include "medit/plan/splice_plan.h"

/// Groups consecutive segments or clips that start in the same GOP, so that it is decoded once.
namespace medit {

/// Either consecutive re-encoded segments with disjoint source ranges that start in the same GOP,
/// or a single segment.
using DecodeGroup = std::span<const SpliceSegment>;
/// A sequence of merged clips. In a decode group, all of them start in the same GOP, and each
/// starts after the end of the previous one.
using MergedClips = std::span<const Clip>;

/// Partitions the segments of `plan` into decode groups, preserving their order.
[[nodiscard]] std::vector<DecodeGroup> make_decode_groups(const SplicePlan& plan,
                                                          const Timeline& timeline);
/// Partitions `merged_clips` into decode groups, preserving their order.
[[nodiscard]] std::vector<MergedClips> make_decode_groups(MergedClips merged_clips);

}  // namespace medit
