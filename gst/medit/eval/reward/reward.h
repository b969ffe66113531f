#pragma once

#include "medit/eval/reward/overlap.h"
#include "medit/timeline/cut_list.h"
#include "medit/util/option_spec.h"

/// Computes the reinforcement learning reward of a model's completion.
namespace medit {

/// The parameters of the reward. The defaults are this project's, because the paper's are
/// unpublished.
struct RewardSettings {
  static constexpr double kMaxWeight = 1e6;

  double coverage_weight = 0.5;
  double cut_f1_weight = 0.5;
  double iou_threshold = 0.5;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return {
        {"coverage-weight", "Weight of the IoU of the merged ranges; 0.5 by default",
         &coverage_weight, 0, kMaxWeight},
        {"cut-f1-weight", "Weight of the cut-level F1; 0.5 by default", &cut_f1_weight, 0,
         kMaxWeight},
        {"threshold", "Minimum IoU at which two cuts match; 0.5 by default", &iou_threshold, 0, 1}};
  }
  /// Throws if a setting is out of range or both weights are zero.
  void validate_values() const;
};

/// The reward and its components, each in [0, 1].
struct Reward {
  double coverage = 0, cut_f1 = 0;
  double total = 0;  ///< The weighted mean of `coverage` and `cut_f1`.
};

/// The reference edit against which completions are scored.
class RewardReference {
 public:
  /// Throws if `cut_list` is empty or has an invalid cut, or if `duration_seconds` is not
  /// positive.
  RewardReference(CutList cut_list, std::optional<double> duration_seconds);

  [[nodiscard]] Reward compute_reward(std::string_view completion,
                                      const RewardSettings& settings) const;

 private:
  [[nodiscard]] ScoredEdit parse_completion(std::string_view completion) const;

  Time video_duration_ = kMaxTime;
  std::vector<TimeRange> sorted_reference_ranges_;
  ScoredEdit reference_edit_;
};

/// Computes the reward of `row`, which has the columns "completion", "segments" and, optionally,
/// "duration". `location` is the prefix of error messages.
[[nodiscard]] Reward compute_row_reward(const Json& row, const std::string& location,
                                        const RewardSettings& settings);

}  // namespace medit
