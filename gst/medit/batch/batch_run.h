#pragma once

#include "medit/batch/batch_plan.h"
#include "medit/batch/resumable_jobs.h"

namespace medit {

/// Renders the pending tasks of `plan`, `concurrency` at a time, and updates its manifest. A failed
/// task does not affect the others. `on_record` receives each task's record, one at a time. The
/// counts include the plan's cached and invalid tasks.
JobCounts run_batch(const BatchPlan& plan, std::size_t concurrency,
                    const std::function<void(const Json& record)>& on_record,
                    const std::stop_token& stop_token);

}  // namespace medit
