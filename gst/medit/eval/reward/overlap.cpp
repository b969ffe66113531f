#include "medit/eval/reward/overlap.h"

#include <algorithm>

#include "medit/util/error.h"

namespace medit {
namespace {

constexpr int kUnitsPerNanosecond = 3;
constexpr std::size_t kMaxCutPairCount = 10'000'000;

Time to_scoring_units(Time time, std::optional<FrameRate> frame_rate) {
  const std::int64_t frame_index = frame_rate ? frame_rate->convert_time_to_frames(time) : 0;
  return frame_rate && frame_rate->convert_frames_to_time(frame_index) == time
             ? frame_rate->convert_frames_to_time(kUnitsPerNanosecond * frame_index)
             : kUnitsPerNanosecond * time;
}

std::int64_t get_intersection_duration(TimeRange first_range, TimeRange second_range) {
  return std::max<Time>(std::min(first_range.end, second_range.end) -
                            std::max(first_range.start, second_range.start),
                        0s)
      .count();
}

}  // namespace

ScoredEdit::ScoredEdit(const std::vector<TimeRange>& ranges, std::size_t invalid_cut_count,
                       std::optional<FrameRate> frame_rate)
    : invalid_cut_count_{invalid_cut_count} {
  ranges_.reserve(ranges.size());
  for (const TimeRange& range : ranges)
    ranges_.push_back(
        {to_scoring_units(range.start, frame_rate), to_scoring_units(range.end, frame_rate)});
  std::vector<TimeRange> sorted_ranges = ranges_;
  std::ranges::sort(sorted_ranges, {}, &TimeRange::start);
  for (const TimeRange& range : sorted_ranges) {
    if (merged_ranges_.empty() || range.start > merged_ranges_.back().end)
      merged_ranges_.push_back(range);
    merged_ranges_.back().end = std::max(merged_ranges_.back().end, range.end);
  }
}

Overlap::Overlap(const ScoredEdit& prediction, const ScoredEdit& reference)
    : total_cut_count_{prediction.get_cut_count() + reference.get_cut_count()} {
  const std::vector<TimeRange>& predicted_ranges = prediction.get_ranges();
  const std::vector<TimeRange>& reference_ranges = reference.get_ranges();
  if (prediction.get_cut_count() * reference_ranges.size() > kMaxCutPairCount)
    throw Error{ErrorCode::invalid_cut_list,
                "{} predicted cuts x {} reference cuts exceeds the limit of {} pairs",
                prediction.get_cut_count(), reference_ranges.size(), kMaxCutPairCount};
  for (const TimeRange& range : reference.get_merged_ranges())
    summed_duration_ += range.get_duration().count();
  for (const TimeRange& range : prediction.get_merged_ranges()) {
    summed_duration_ += range.get_duration().count();
    for (const TimeRange& reference_range : reference.get_merged_ranges())
      intersection_duration_ += get_intersection_duration(range, reference_range);
  }

  std::vector<Match> candidate_matches;
  for (std::size_t i = 0; i < predicted_ranges.size(); ++i) {
    for (std::size_t j = 0; j < reference_ranges.size(); ++j) {
      const std::int64_t intersection_duration =
          get_intersection_duration(predicted_ranges[i], reference_ranges[j]);
      if (intersection_duration > 0)
        candidate_matches.push_back(
            {{intersection_duration,
              (predicted_ranges[i].get_duration() + reference_ranges[j].get_duration()).count() -
                  intersection_duration},
             i,
             j});
    }
  }
  std::ranges::stable_sort(candidate_matches,
                           [](const Match& first_match, const Match& second_match) {
                             return !second_match.iou.is_at_least(first_match.iou);
                           });
  std::vector<bool> is_matched(predicted_ranges.size() + reference_ranges.size());
  for (const Match& candidate : candidate_matches) {
    if (is_matched[candidate.prediction_index] ||
        is_matched[predicted_ranges.size() + candidate.reference_index])
      continue;
    is_matched[candidate.prediction_index] =
        is_matched[predicted_ranges.size() + candidate.reference_index] = true;
    matches_.push_back(candidate);
  }
}

double Overlap::get_cut_f1(Fraction iou_threshold) const {
  const auto match_count = std::ranges::count_if(
      matches_, [&](const Match& match) { return match.iou.is_at_least(iou_threshold); });
  return match_count == 0
             ? 0
             : 2 * static_cast<double>(match_count) / static_cast<double>(total_cut_count_);
}

std::optional<double> Overlap::get_order_agreement() const {
  Fraction concordant_pair_ratio{0, 0};
  for (const Match& first_match : matches_) {
    for (const Match& second_match : matches_) {
      if (first_match.prediction_index >= second_match.prediction_index) continue;
      ++concordant_pair_ratio.denominator;
      concordant_pair_ratio.numerator +=
          first_match.reference_index < second_match.reference_index ? 1 : 0;
    }
  }
  return concordant_pair_ratio.denominator > 0 ? std::optional{concordant_pair_ratio.to_double()}
                                               : std::nullopt;
}

}  // namespace medit
