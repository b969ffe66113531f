#pragma once

#include <array>

#include "medit/eval/evaluation_set.h"
#include "medit/eval/statistics.h"

namespace medit {

inline constexpr std::array kMetricNames{"R@0.3",  "R@0.5",  "R@0.7", "F1@0.3",
                                         "F1@0.5", "F1@0.7", "mIoU",  "order"};
inline constexpr std::size_t kMeanIouIndex = 6;

/// Metric values in the order of kMetricNames. Either all are nullopt, or at most "order" is.
using MetricValues = std::array<std::optional<double>, kMetricNames.size()>;
/// The metrics of each case, indexed like EvaluationSet::get_cases().
using CaseMetrics = std::vector<MetricValues>;

[[nodiscard]] CaseMetrics score_model(const EvaluationSet& evaluation_set,
                                      const EvaluationSet::ModelPredictions& model);
/// Scores each annotator's reference against the other references of the same case.
[[nodiscard]] CaseMetrics score_human_baseline(const EvaluationSet& evaluation_set);
/// Scores random edits, which have the cut durations of a random reference at random start times.
/// `seed` initialises the random number generator.
[[nodiscard]] CaseMetrics score_random_baseline(const EvaluationSet& evaluation_set, int seed);

/// Returns `minuend` - `subtrahend` for each case and metric, for a paired comparison.
[[nodiscard]] CaseMetrics subtract_metrics(const CaseMetrics& minuend,
                                           const CaseMetrics& subtrahend);

/// Returns the mean of each metric over the cases, with a confidence interval from a cluster
/// bootstrap over videos.
[[nodiscard]] std::vector<std::optional<ConfidenceInterval>> summarize_metrics(
    const EvaluationSet& evaluation_set, const CaseMetrics& metrics,
    const ResamplingSettings& resampling_settings);

/// The mean duration F1 between references of the same video.
struct CrossF1 {
  std::optional<double> cross_annotator;  ///< The F1 of references for the same message.
  std::optional<double> cross_message;    ///< The F1 of references for different messages.
};
[[nodiscard]] CrossF1 compute_cross_f1(const EvaluationSet& evaluation_set);

}  // namespace medit
