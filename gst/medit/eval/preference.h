#pragma once

#include <set>

#include "medit/eval/evaluation_set.h"
#include "medit/eval/statistics.h"

namespace medit {

/// A prediction and a reference in one of the two presentation orders.
struct PairwiseComparison {
  const EvaluationSet::EvaluationCase* evaluation_case;
  const std::string* model_name;
  const ResolvedRow* prediction;
  const ResolvedRow* reference;
  bool is_model_first;

  /// Returns the columns that identify this comparison in a judgment row. The "edits" column is a
  /// digest of both edits.
  [[nodiscard]] Json get_key_columns() const;
  static inline const std::vector<std::string> kKeyColumnNames{
      "video_id", "message", "model", "annotator_index", "edits", "first"};
};

/// Returns two consecutive comparisons, one per order, for each (prediction, reference) pair of
/// `model`. Predictions without valid cuts are skipped.
[[nodiscard]] std::vector<PairwiseComparison> make_pairwise_comparisons(
    const EvaluationSet& evaluation_set, const EvaluationSet::ModelPredictions& model);

/// The results of one judge model, indexed by PairwiseComparison::kKeyColumnNames.
class Judgments {
 public:
  /// Loads the `judgment_rows` whose "judge" column equals `judge_name`. If `judge_name` is empty,
  /// loads all rows, and throws if they are from multiple judges.
  Judgments(const std::vector<Json>& judgment_rows, std::string judge_name);

  /// Returns whether the prediction won `comparison`, or nullopt if it has no judgment.
  [[nodiscard]] std::optional<bool> find_outcome(const PairwiseComparison& comparison) const;
  /// Returns whether `comparison` was forfeited because no predicted cut starts within the video.
  [[nodiscard]] bool is_forfeit(const PairwiseComparison& comparison) const;
  [[nodiscard]] const std::string& get_judge_name() const { return judge_name_; }

 private:
  std::string judge_name_;
  std::map<std::vector<std::string>, bool> outcomes_;
  std::set<std::vector<std::string>> forfeit_keys_;
};

/// Returns the win rate, the order agreement and the position bias of `model`, or JSON null if no
/// pair was judged in both orders.
[[nodiscard]] Json compute_preference_stats(const EvaluationSet& evaluation_set,
                                            const EvaluationSet::ModelPredictions& model,
                                            const Judgments& judgments,
                                            const ResamplingSettings& resampling_settings);

}  // namespace medit
