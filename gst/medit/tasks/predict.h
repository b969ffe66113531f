#pragma once

#include "medit/dataset/video_finder.h"
#include "medit/mllm/predictor.h"
#include "medit/tasks/request_job.h"

namespace medit {

/// The columns that uniquely identify a prediction.
inline const std::vector<std::string> kPredictionKeyColumns{"video_id", "message", "model"};

/// Returns a job that requests an edit for each of `cases`. Each video is sampled once. The jobs
/// reference `cases`, `videos` and `predictor`.
[[nodiscard]] std::vector<RequestJob> make_prediction_jobs(const std::vector<DatasetCase>& cases,
                                                           const VideoFiles& videos,
                                                           const Predictor& predictor,
                                                           const DryRunCallback& on_dry_run);

}  // namespace medit
