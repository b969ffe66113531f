#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "medit/util/file_lock.h"
#include "medit/util/json/json.h"

namespace medit {

struct JobCounts {
  std::size_t completed_count = 0;
  std::size_t cached_count = 0;  ///< The number of jobs that another run completed.
  std::size_t failed_count = 0;

  void operator+=(const JobCounts& other) {
    completed_count += other.completed_count;
    cached_count += other.cached_count;
    failed_count += other.failed_count;
  }
};

/// A list of jobs whose records are stored in a journal that several processes may share. The
/// record of a failed job has an "error" member. Functions that take a `job_index` are called
/// concurrently for different jobs.
class ResumableJobs {
 public:
  virtual ~ResumableJobs() = default;

  [[nodiscard]] virtual std::size_t get_job_count() const = 0;
  /// Returns the path that names the output in messages.
  [[nodiscard]] virtual std::filesystem::path get_output_path() const = 0;
  /// Returns the directory of the journal and of every lock path.
  [[nodiscard]] virtual std::filesystem::path get_journal_directory() const = 0;
  /// Returns the path whose FileLock excludes other processes from the job.
  [[nodiscard]] virtual std::filesystem::path get_lock_path(std::size_t job_index) const = 0;
  /// Returns whether a job that another process has locked runs last, instead of being waited for.
  [[nodiscard]] virtual bool should_defer_locked_jobs() const = 0;

  /// Rereads the journal, and returns the job's record if the job is complete.
  [[nodiscard]] virtual std::optional<Json> find_cached_record(std::size_t job_index) const = 0;
  /// Runs the job under `lock` and returns its record, also on failure. It may throw Cancelled.
  [[nodiscard]] virtual Json run_job(std::size_t job_index, const FileLock& lock) = 0;
  /// Stores the `record` of a job. `is_cached` is true if find_cached_record() returned it.
  virtual void append_record(const Json& record, bool is_cached) = 0;
  /// Rewrites the journal with one record for each job.
  virtual void compact_journal() = 0;
  /// Receives the record of each finished job. Calls are serialized.
  virtual void on_job_finished(std::size_t job_index, const Json& record) = 0;
};

/// Runs the incomplete `jobs` in order, `concurrency` at a time. After a stop request it throws an
/// Error, with the record of every finished job stored.
JobCounts run_resumable_jobs(ResumableJobs& jobs, std::size_t concurrency,
                             const std::stop_token& stop_token);

}  // namespace medit
