#include "medit/batch/resumable_jobs.h"

#include <mutex>

#include "medit/util/log.h"
#include "medit/util/threads.h"

namespace medit {

JobCounts run_resumable_jobs(ResumableJobs& jobs, std::size_t concurrency,
                             const std::stop_token& stop_token) {
  std::mutex result_mutex;  // Guards job_counts and deferred_job_indices.
  JobCounts job_counts;
  std::vector<std::size_t> deferred_job_indices;

  const auto process_job = [&](std::size_t job_index, bool should_wait) {
    throw_if_stop_requested(stop_token);
    const std::filesystem::path lock_path = jobs.get_lock_path(job_index);
    const auto job_lock = should_wait ? FileLock::acquire_lock(lock_path, stop_token)
                                      : FileLock::try_acquire_lock(lock_path);
    if (!job_lock) {
      MEDIT_DEBUG(batch, "job {} is locked by another run; deferred", job_index);
      const std::scoped_lock lock{result_mutex};
      deferred_job_indices.push_back(job_index);
      return;
    }
    const std::optional<Json> cached_record = jobs.find_cached_record(job_index);
    MEDIT_DEBUG(batch, "job {}: {}", job_index,
                cached_record ? "completed by another run" : "running");
    const Json record = cached_record ? *cached_record : jobs.run_job(job_index, *job_lock);
    jobs.append_record(record, cached_record.has_value());
    const std::scoped_lock lock{result_mutex};
    if (cached_record) {
      ++job_counts.cached_count;
    } else {
      ++(record.find("error") ? job_counts.failed_count : job_counts.completed_count);
    }
    jobs.on_job_finished(job_index, record);
  };

  MEDIT_INFO(batch, "{}: {} jobs, concurrency {}", jobs.get_output_path().native(),
             jobs.get_job_count(), concurrency);
  jobs.compact_journal();
  try {
    run_jobs_in_parallel(jobs.get_job_count(), concurrency, [&](std::size_t index) {
      process_job(index, !jobs.should_defer_locked_jobs());
    });
    run_jobs_in_parallel(deferred_job_indices.size(), concurrency, [&](std::size_t index) {
      process_job(deferred_job_indices[index], true);
    });
  } catch (const Cancelled&) {
    jobs.compact_journal();
    throw Error{ErrorCode::processing_failed, "{}: interrupted; run the same command to resume",
                jobs.get_output_path().native()};
  }
  jobs.compact_journal();
  FileLock::remove_stale_files(jobs.get_journal_directory());
  return job_counts;
}

}  // namespace medit
