#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <vector>

#include "medit/util/error.h"
#include "medit/util/time.h"

namespace medit {

/// Returns the number of CPU cores in the affinity mask of this process.
[[nodiscard]] inline unsigned get_core_count() {
  // A cluster scheduler can restrict a job to a subset of the cores of its host.
  cpu_set_t affinity_mask;
  if (sched_getaffinity(0, sizeof affinity_mask, &affinity_mask) != 0)
    return std::thread::hardware_concurrency();
  return CPU_COUNT(&affinity_mask);
}

/// Sleeps for `delay`. Throws Cancelled as soon as `stop_token` is triggered.
inline void wait_for_delay_or_cancel(Time delay, const std::stop_token& stop_token) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop_token, delay, [] { return false; });
  throw_if_stop_requested(stop_token);
}

/// Calls `job` with each index in [0, `job_count`), started in ascending order on up to
/// `max_thread_count` threads. After a job throws, no further job is started, and the exception is
/// rethrown when the running jobs have finished.
template <typename Job>
void run_jobs_in_parallel(std::size_t job_count, std::size_t max_thread_count, const Job& job) {
  std::atomic<std::size_t> next_job_index = 0;
  const auto run_jobs = [&] {
    try {
      for (std::size_t job_index = next_job_index++; job_index < job_count;
           job_index = next_job_index++)
        job(job_index);
    } catch (...) {
      next_job_index = job_count;
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min(job_count, max_thread_count))
    workers.push_back(std::async(std::launch::async, run_jobs));
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace medit
