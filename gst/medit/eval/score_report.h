#pragma once

#include "medit/eval/difficulty.h"
#include "medit/eval/preference.h"

namespace medit {

struct ScoreSettings {
  ResamplingSettings resampling_settings;
  std::vector<Record> label_records;
  std::optional<Judgments> judgments;
  /// The names of the two models in a paired comparison. Empty for no comparison.
  std::string compared_model_name, baseline_model_name;
  bool include_per_case_scores = false;
};

/// Computes all the metrics of `evaluation_set`, in the JSON format of docs/evaluation.md. The
/// tables and the HTML report are generated from the result.
[[nodiscard]] Json compute_score_report(const EvaluationSet& evaluation_set,
                                        const ScoreSettings& settings);

}  // namespace medit
