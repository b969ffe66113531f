#pragma once

#include "medit/dataset/dataset.h"
#include "medit/mllm/model.h"
#include "medit/tasks/request_job.h"

namespace medit {

/// Returns a job that rates ambiguity and contextfulness for each of `cases` that lacks either
/// label. The jobs reference `model`. If `on_dry_run` is set, it receives each request instead of
/// the model.
[[nodiscard]] std::vector<RequestJob> make_label_jobs(const std::vector<DatasetCase>& cases,
                                                      const Model& model,
                                                      const std::string& prompt_file_path,
                                                      const DryRunCallback& on_dry_run);

}  // namespace medit
