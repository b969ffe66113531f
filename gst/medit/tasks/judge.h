#pragma once

#include "medit/dataset/video_finder.h"
#include "medit/eval/preference.h"
#include "medit/mllm/predictor.h"
#include "medit/plan/sampling_params.h"
#include "medit/tasks/request_job.h"

namespace medit {

/// Uses a model to judge which of two edits conveys a message better.
class Judge {
 public:
  explicit Judge(const PredictorSettings& settings);

  [[nodiscard]] const Model& get_model() const { return model_; }
  [[nodiscard]] static std::vector<std::string> get_key_columns();

  /// Returns one job per pairwise comparison, ordered by case so that each edit is sampled once.
  /// The jobs reference this object, `evaluation_set` and `videos`. If `on_dry_run` is set, it
  /// receives each request instead of the model.
  [[nodiscard]] std::vector<RequestJob> make_jobs(const EvaluationSet& evaluation_set,
                                                  const VideoFiles& videos,
                                                  const DryRunCallback& on_dry_run) const;

 private:
  [[nodiscard]] Json build_row_template(const PairwiseComparison& comparison,
                                        const VideoFile& video) const;
  [[nodiscard]] ChatRequest build_request(const SampledFrames& first_edit_frames,
                                          const SampledFrames& second_edit_frames,
                                          const std::string& message) const;

  Model model_;
  SamplingParams sampling_params_;
  Prompt prompt_;
};

}  // namespace medit
