#pragma once

#include "cli/common_options.h"
#include "medit/batch/video_probe.h"
#include "medit/eval/score_report.h"

namespace medit {

/// Declares and loads the references, predictions and videos of the evaluation subcommands.
class EvaluationInput {
 public:
  /// Declares --references, --predictions, --videos and --rates.
  void declare_options(Command& command);
  /// Declares --resamples and --seed.
  void declare_resampling_options(Command& command);
  /// Declares --resamples, --seed, --labels and --judgments.
  void declare_scoring_options(Command& command);

  /// Reads all inputs, and prints their warnings and errors. Throws UsageError if --references is
  /// missing, or an option that `require_predictions` or `require_videos` requires.
  const EvaluationSet& load_evaluation_set(bool require_predictions, bool require_videos);

  [[nodiscard]] const VideoFiles& get_videos() const { return videos_; }
  [[nodiscard]] const ResamplingSettings& get_resampling() const { return resampling_; }
  /// Computes the score report with `settings` and the resampling, labels and judgments from the
  /// options. Prints a warning for each model that has unjudged pairs.
  [[nodiscard]] Json build_score_report(ScoreSettings settings) const;
  /// Returns the paths of all input files, which no output may overwrite.
  [[nodiscard]] std::vector<std::string> get_input_paths() const;
  /// Returns kExitFailure if an invalid reference was skipped, and otherwise kExitSuccess.
  [[nodiscard]] ExitStatus get_exit_status() const {
    return evaluation_set_ && !evaluation_set_->get_errors().empty() ? kExitFailure : kExitSuccess;
  }
  /// Returns the evaluation set's warnings and errors, and the timecode rates, as a JSON object.
  [[nodiscard]] Json get_diagnostics() const;

 private:
  std::string references_path_, video_directory_, labels_path_, judgments_path_;
  std::vector<std::string> prediction_paths_;
  RatesOption rates_option_;
  ResamplingSettings resampling_;

  Dataset reference_dataset_;
  std::vector<Dataset> prediction_datasets_;
  VideoFiles videos_;
  RateEstimates rate_estimates_;
  std::unique_ptr<EvaluationSet> evaluation_set_;
};

}  // namespace medit
