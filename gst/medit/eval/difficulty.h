#pragma once

#include <span>

#include "medit/eval/metrics.h"
#include "medit/util/records/record_reader.h"

namespace medit {

inline constexpr std::array kDifficultyLabelNames{"ambiguity", "contextfulness"};

/// The difficulty labels of a message, each from 1 to 5, in the order of kDifficultyNames.
using DifficultyLabels = std::array<std::optional<double>, kDifficultyLabelNames.size()>;

/// Parses the difficulty labels in `columns`. Throws if a label is not a number from 1 to 5.
[[nodiscard]] DifficultyLabels parse_difficulty(const Json& columns);
/// Returns the first value of each difficulty label among the rows of `dataset_case`.
[[nodiscard]] DifficultyLabels get_case_difficulty(const DatasetCase& dataset_case);

/// The difficulty labels of each case in an EvaluationSet.
struct CaseDifficulties {
  /// `label_records` are output rows of `medit label`. They supply the labels that the references
  /// in `evaluation_set` lack.
  CaseDifficulties(const EvaluationSet& evaluation_set, const std::vector<Record>& label_records);

  /// Returns, for each kind of label, the mIoU at each level and its correlation with the level.
  /// The mIoU of a case is its mean over `model_metrics`.
  [[nodiscard]] Json compute_breakdown(std::span<const CaseMetrics> model_metrics) const;

  std::vector<DifficultyLabels> labels_by_case;
  std::size_t model_labelled_count = 0;  ///< The number of cases with a model-generated label.
};

}  // namespace medit
