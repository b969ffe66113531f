#include "medit/batch/batch_run.h"

#include <malloc.h>

#include <mutex>

namespace medit {
namespace {

constexpr std::size_t kCacheBytesPerVideo = 96 << 20;

class RenderJobs final : public ResumableJobs {
 public:
  RenderJobs(const BatchPlan& plan, std::function<void(const Json&)> on_record,
             std::stop_token stop_token)
      : plan_{plan},
        on_record_{std::move(on_record)},
        stop_token_{std::move(stop_token)},
        pending_record_changes_{plan.get_initial_records()} {}

  [[nodiscard]] std::size_t get_job_count() const override {
    return plan_.get_pending_tasks().size();
  }
  [[nodiscard]] std::filesystem::path get_output_path() const override {
    return get_journal_directory();
  }
  [[nodiscard]] std::filesystem::path get_journal_directory() const override {
    return plan_.get_settings().output_directory;
  }
  [[nodiscard]] std::filesystem::path get_lock_path(std::size_t job_index) const override {
    return get_journal_directory() / get_task(job_index).file_name;
  }

  [[nodiscard]] bool should_defer_locked_jobs() const override { return true; }

  [[nodiscard]] std::optional<Json> find_cached_record(std::size_t job_index) const override {
    const RenderTask& task = get_task(job_index);
    return task.find_cached_record(plan_.get_manifest().read_output_records(task.file_name),
                                   get_journal_directory());
  }

  [[nodiscard]] Json run_job(std::size_t job_index, const FileLock& lock) override {
    const RenderTask& task = get_task(job_index);
    const std::filesystem::path output_path = get_journal_directory() / task.file_name;
    try {
      // A symbolic link could redirect the output to another directory.
      if (is_symlink(output_path)) std::filesystem::remove(output_path);
      return task.make_success_record(
          render_edit({.source_path = task.video->path,
                       .cut_list = std::make_shared<const CutList>(task.row->cut_list),
                       .output_path = output_path,
                       .settings = plan_.get_settings().render_settings,
                       .cache = acquire_cache(*task.video),
                       .temporary_file_prefix = lock.get_temporary_file_prefix(),
                       .stop_token = stop_token_}));
    } catch (const std::exception& error) {
      throw_if_stop_requested(stop_token_);
      return task.make_failure_record(error.what());
    }
  }

  /// A cached record is appended too, because it can come from earlier.jsonl.
  void append_record(const Json& record, bool /*is_cached*/) override {
    plan_.get_manifest().append_record(record);
  }
  void compact_journal() override {
    plan_.get_manifest().compact_records(std::exchange(pending_record_changes_, {}));
  }

  void on_job_finished(std::size_t /*job_index*/, const Json& record) override {
    // Each thread's malloc arena would otherwise stay at its peak size.
    malloc_trim(0);
    on_record_(record);
  }

 private:
  [[nodiscard]] const RenderTask& get_task(std::size_t job_index) const {
    return plan_.get_pending_tasks()[job_index];
  }

  /// Returns the RenderCache of `video`. Tasks are sorted by video, so a cache is freed when its
  /// video's last task has finished and another video has started.
  std::shared_ptr<RenderCache> acquire_cache(const VideoFile& video) {
    const std::scoped_lock lock{cache_mutex_};
    std::weak_ptr<RenderCache>& weak_cache = caches_by_video_[&video];
    std::shared_ptr<RenderCache> cache = weak_cache.lock();
    if (!cache)
      weak_cache = newest_cache_ = cache =
          std::make_shared<RenderCache>(kCacheBytesPerVideo, plan_.get_cut_start_times(video));
    return cache;
  }

  const BatchPlan& plan_;
  const std::function<void(const Json&)> on_record_;
  const std::stop_token stop_token_;
  Manifest::Records pending_record_changes_;
  std::mutex cache_mutex_;
  std::map<const VideoFile*, std::weak_ptr<RenderCache>> caches_by_video_;
  std::shared_ptr<RenderCache> newest_cache_;
};

}  // namespace

JobCounts run_batch(const BatchPlan& plan, std::size_t concurrency,
                    const std::function<void(const Json& record)>& on_record,
                    const std::stop_token& stop_token) {
  RenderJobs jobs{plan, on_record, stop_token};
  JobCounts job_counts = run_resumable_jobs(jobs, concurrency, stop_token);
  job_counts +=
      {.cached_count = plan.get_cached_count(), .failed_count = plan.get_invalid_tasks().size()};
  return job_counts;
}

}  // namespace medit
