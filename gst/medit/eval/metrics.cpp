#include "medit/eval/metrics.h"

#include <algorithm>
#include <random>

#include "medit/util/error.h"

namespace medit {
namespace {

using EvaluationCase = EvaluationSet::EvaluationCase;

constexpr std::array<Fraction, 3> kIouThresholds{{{3, 10}, {5, 10}, {7, 10}}};

/// Accumulates the mean of each metric over (prediction, reference) pairs.
class MetricAccumulator {
 public:
  void add_pair(const ScoredEdit& prediction, const ScoredEdit& reference) {
    const Overlap overlap{prediction, reference};
    for (std::size_t i = 0; i < kIouThresholds.size(); ++i) {
      means_[i].add_value(overlap.get_iou().is_at_least(kIouThresholds[i]) ? 1 : 0);
      means_[kIouThresholds.size() + i].add_value(overlap.get_cut_f1(kIouThresholds[i]));
    }
    means_[kMeanIouIndex].add_value(overlap.get_iou().to_double());
    means_.back().add_value(overlap.get_order_agreement());
  }

  [[nodiscard]] MetricValues get_metrics() const {
    MetricValues metrics;
    std::ranges::transform(means_, metrics.begin(), &MeanAccumulator::get_mean);
    return metrics;
  }

 private:
  std::array<MeanAccumulator, kMetricNames.size()> means_;
};

/// Scores each case of `evaluation_set`. `add_pairs(evaluation_case, case_index, accumulator)` adds
/// the pairs of edits of one case.
template <typename AddPairs>
CaseMetrics score_cases(const EvaluationSet& evaluation_set, AddPairs add_pairs) {
  CaseMetrics case_metrics;
  for (const EvaluationCase& evaluation_case : evaluation_set.get_cases()) {
    MetricAccumulator accumulator;
    with_error_context(evaluation_case.references[0].row->get_location(),
                       [&] { add_pairs(evaluation_case, case_metrics.size(), accumulator); });
    case_metrics.push_back(accumulator.get_metrics());
  }
  return case_metrics;
}

/// Returns non-overlapping cuts in source order, with the durations of `template_ranges` and random
/// start times. The durations are scaled down if their sum exceeds half of `video_duration`.
ScoredEdit make_random_edit(const std::vector<TimeRange>& template_ranges, Time video_duration,
                            std::mt19937_64& rng) {
  const Time template_duration = ResolvedCuts{template_ranges}.get_duration();
  const double duration_scale =
      std::min(1.0, to_seconds(video_duration) / 2 / to_seconds(template_duration));
  const Time total_gap_duration =
      video_duration - std::chrono::duration_cast<Time>(template_duration * duration_scale);
  std::vector<Time> gap_offsets(template_ranges.size());
  for (Time& offset : gap_offsets) offset = Time{rng() % (total_gap_duration.count() + 1)};
  std::ranges::sort(gap_offsets);
  std::vector<TimeRange> ranges;
  Time edit_duration{};
  for (std::size_t i = 0; i < template_ranges.size(); ++i) {
    const Time start_time = gap_offsets[i] + edit_duration;
    ranges.push_back(
        {start_time, start_time + std::chrono::duration_cast<Time>(
                                      template_ranges[i].get_duration() * duration_scale)});
    edit_duration += ranges.back().get_duration();
  }
  return {ranges, 0};
}

void add_duration_f1(const EvaluationCase& first_case, const EvaluationCase& second_case,
                     MeanAccumulator& mean) {
  for (const ResolvedRow& first_reference : first_case.references) {
    for (const ResolvedRow& second_reference : second_case.references) {
      if (&first_reference != &second_reference)
        mean.add_value(
            Overlap{first_reference.scored_edit, second_reference.scored_edit}.get_duration_f1());
    }
  }
}

}  // namespace

CaseMetrics score_model(const EvaluationSet& evaluation_set,
                        const EvaluationSet::ModelPredictions& model) {
  return score_cases(evaluation_set, [&](const EvaluationCase& evaluation_case,
                                         std::size_t case_index, MetricAccumulator& accumulator) {
    for (const ResolvedRow& reference : evaluation_case.references)
      accumulator.add_pair(model.predictions[case_index].scored_edit, reference.scored_edit);
  });
}

CaseMetrics score_human_baseline(const EvaluationSet& evaluation_set) {
  return score_cases(evaluation_set, [](const EvaluationCase& evaluation_case, std::size_t,
                                        MetricAccumulator& accumulator) {
    for (const ResolvedRow& reference : evaluation_case.references) {
      for (const ResolvedRow& other_reference : evaluation_case.references) {
        if (&reference != &other_reference)
          accumulator.add_pair(reference.scored_edit, other_reference.scored_edit);
      }
    }
  });
}

CaseMetrics score_random_baseline(const EvaluationSet& evaluation_set, int seed) {
  constexpr int kRandomEditCount = 20;
  std::mt19937_64 rng{static_cast<std::uint64_t>(seed)};
  return score_cases(evaluation_set, [&](const EvaluationCase& evaluation_case, std::size_t,
                                         MetricAccumulator& accumulator) {
    for (int edit_index = 0; edit_index < kRandomEditCount; ++edit_index) {
      const std::vector<ResolvedRow>& random_references =
          evaluation_set.get_cases()[rng() % evaluation_set.get_cases().size()].references;
      const ScoredEdit random_edit =
          make_random_edit(random_references[rng() % random_references.size()].resolved_cuts.ranges,
                           evaluation_case.video_duration, rng);
      for (const ResolvedRow& reference : evaluation_case.references)
        accumulator.add_pair(random_edit, reference.scored_edit);
    }
  });
}

CaseMetrics subtract_metrics(const CaseMetrics& minuend, const CaseMetrics& subtrahend) {
  const auto subtract_values = [](std::optional<double> left, std::optional<double> right) {
    return left && right ? std::optional{*left - *right} : std::nullopt;
  };
  CaseMetrics differences(minuend.size());
  for (std::size_t case_index = 0; case_index < minuend.size(); ++case_index)
    std::ranges::transform(minuend[case_index], subtrahend[case_index],
                           differences[case_index].begin(), subtract_values);
  return differences;
}

std::vector<std::optional<ConfidenceInterval>> summarize_metrics(
    const EvaluationSet& evaluation_set, const CaseMetrics& metrics,
    const ResamplingSettings& resampling_settings) {
  std::vector video_means(evaluation_set.get_video_count(),
                          std::vector<MeanAccumulator>(kMetricNames.size()));
  for (std::size_t case_index = 0; case_index < metrics.size(); ++case_index) {
    for (std::size_t i = 0; i < kMetricNames.size(); ++i)
      video_means[evaluation_set.get_cases()[case_index].video_index][i].add_value(
          metrics[case_index][i]);
  }
  return bootstrap_means(video_means, resampling_settings);
}

CrossF1 compute_cross_f1(const EvaluationSet& evaluation_set) {
  MeanAccumulator cross_annotator_mean;
  MeanAccumulator cross_message_mean;
  const std::vector<EvaluationCase>& cases = evaluation_set.get_cases();
  for (auto evaluation_case = cases.begin(); evaluation_case != cases.end(); ++evaluation_case) {
    for (auto other_case = evaluation_case;
         other_case != cases.end() && other_case->video_index == evaluation_case->video_index;
         ++other_case) {
      MeanAccumulator pair_mean;
      add_duration_f1(*evaluation_case, *other_case, pair_mean);
      (other_case == evaluation_case ? cross_annotator_mean : cross_message_mean)
          .add_value(pair_mean.get_mean());
    }
  }
  return {cross_annotator_mean.get_mean(), cross_message_mean.get_mean()};
}

}  // namespace medit
