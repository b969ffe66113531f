#pragma once

#include "medit/eval/evaluation_set.h"
#include "medit/eval/statistics.h"

namespace medit {

inline constexpr std::array kAspectNames{"message_transmission", "cut_order", "shot_continuity",
                                         "contextual_depth", "narrative_pacing"};

/// A blinded user study that compares a model's predictions with the references.
class Study {
 public:
  /// An edit and the random token that anonymises it.
  struct Clip {
    std::string token;
    const Row* row;
  };

  /// Samples at most `max_case_count` cases and one reference for each. `seed` determines the
  /// sample, but not the tokens.
  Study(const EvaluationSet& evaluation_set,
        const EvaluationSet::ModelPredictions& model_predictions, std::size_t max_case_count,
        int seed);

  /// Returns the clips sorted by token, so that the files' modification times do not reveal which
  /// clips are predictions.
  [[nodiscard]] std::vector<Clip> get_clips() const;
  /// Returns the input of study.js, which does not reveal which clips are predictions.
  [[nodiscard]] Json make_site_data() const;
  /// Returns the key that maps each token to its prediction or reference.
  [[nodiscard]] Json make_key() const;
  [[nodiscard]] std::size_t get_pair_count() const { return pairs_.size(); }

 private:
  struct ClipPair {
    Clip prediction, reference;
  };

  std::string study_id_, model_name_;
  std::vector<ClipPair> pairs_;
};

/// Computes the paper's study metrics from the key file `key_path` and the evaluators' exported
/// files `response_paths`. Calls `on_warning` for responses that are excluded.
[[nodiscard]] Json aggregate_study(const std::string& key_path,
                                   const std::vector<std::string>& response_paths,
                                   const ResamplingSettings& resampling_settings,
                                   const std::function<void(std::string_view)>& on_warning);

}  // namespace medit
