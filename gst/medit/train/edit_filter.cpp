#include "medit/train/edit_filter.h"

#include <algorithm>
#include <format>

#include "medit/eval/reward/overlap.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Returns true if two `ranges` overlap by more than kOverlapTolerance. Rounding can make adjacent
/// cuts overlap by one or two frames.
bool has_overlapping_cuts(std::vector<TimeRange> ranges) {
  constexpr Time kOverlapTolerance = 100ms;
  std::ranges::sort(ranges, {}, &TimeRange::start);
  const auto has_overlap = [&](TimeRange first_range, TimeRange second_range) {
    return first_range.end > second_range.start + kOverlapTolerance;
  };
  return std::ranges::adjacent_find(ranges, has_overlap) != ranges.end();
}

}  // namespace

std::vector<std::string> EditFilter::find_rejection_reasons(const CutList& cut_list,
                                                            Time video_duration) const {
  const ResolvedCuts resolved_cuts = resolve_cuts(cut_list, {});
  if (!resolved_cuts.error_messages.empty()) return resolved_cuts.error_messages;

  std::vector<std::string> reasons;
  const auto add_reason = [&](const std::string& reason) {
    reasons.push_back(std::format("{}: {}", cut_list.path, reason));
  };
  for (std::size_t i = 0; i < resolved_cuts.ranges.size(); ++i) {
    const TimeRange range = resolved_cuts.ranges[i];
    if (range.start >= video_duration || range.end > video_duration + kMaxEndOvershoot) {
      add_reason(std::format("cut {} extends past the end of the video at {}", i + 1,
                             format_time(video_duration)));
    } else if (std::min(range.end, video_duration) - range.start < min_cut_duration) {
      add_reason(std::format("cut {} is shorter than {} s", i + 1,
                             format_number(to_seconds(min_cut_duration))));
    }
  }
  if (has_overlapping_cuts(resolved_cuts.ranges)) add_reason("cuts overlap or repeat");
  if (const auto merged_ranges = ScoredEdit{resolved_cuts.ranges, 0}.get_merged_ranges();
      std::ssize(merged_ranges) < min_cut_count)
    add_reason(std::format("too few cuts: {} after merging adjacent cuts, but the minimum is {}",
                           merged_ranges.size(), min_cut_count));
  if (std::ssize(resolved_cuts.ranges) > max_cut_count)
    add_reason(std::format("too many cuts: {}, but the maximum is {}", resolved_cuts.ranges.size(),
                           max_cut_count));

  const Time effective_min_duration =
      min_duration > 0s ? min_duration : std::min<Time>(25s, video_duration / 20);
  const Time effective_max_duration =
      max_duration > 0s ? max_duration : std::min<Time>(330s, video_duration / 4 * 3);
  if (resolved_cuts.get_duration() < effective_min_duration)
    add_reason(std::format("too short: the duration is {}, but the minimum is {}",
                           format_time(resolved_cuts.get_duration()),
                           format_time(effective_min_duration)));
  if (resolved_cuts.get_duration() > effective_max_duration)
    add_reason(std::format("too long: the duration is {}, but the maximum is {}",
                           format_time(resolved_cuts.get_duration()),
                           format_time(effective_max_duration)));
  return reasons;
}

}  // namespace medit
