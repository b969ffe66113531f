#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "medit/gstutil/sync_pipeline.h"
#include "medit/util/threads.h"

namespace medit {

/// A thread pool that runs `job` once for each index in [0, `job_count`), and outputs the samples
/// in job order. Jobs that are ahead of the consumer block while `max_buffered_bytes` are queued.
class OrderedPool {
 public:
  using Job =
      std::function<void(std::size_t job_index, const std::stop_token&, const SampleCallback&)>;

  OrderedPool(std::size_t job_count, unsigned worker_count, std::size_t max_buffered_bytes,
              Job job);
  OrderedPool(const OrderedPool&) = delete;
  OrderedPool& operator=(const OrderedPool&) = delete;
  /// Cancels the unfinished jobs and joins the workers.
  ~OrderedPool();

  /// Passes each sample of the next job to `on_sample` as it becomes available, and then rethrows
  /// the job's exception, if any.
  void drain_next_job(const std::stop_token& stop_token, const SampleCallback& on_sample);

 private:
  struct JobOutput {
    std::deque<Sample> samples;
    bool is_finished = false;
    std::exception_ptr exception;
  };

  void run_worker(const std::stop_token& stop_token);
  void enqueue_sample(JobOutput& job_output, Sample sample, const std::stop_token& stop_token);

  const std::size_t job_count_;
  const std::size_t max_buffered_bytes_;
  const Job job_;

  std::mutex mutex_;
  // The condition on which the consumer waits for a sample or the completion of the front job.
  std::condition_variable_any consumer_condition_;
  // The condition on which the workers wait until output is dequeued.
  std::condition_variable_any producer_condition_;
  // The output of each job that has started and is not yet drained.
  std::deque<JobOutput> job_outputs_;
  std::size_t next_job_index_ = 0;
  std::size_t buffered_byte_count_ = 0;

  std::vector<std::jthread> workers_;
};

/// Runs `job` on a separate thread, and passes its samples to `on_sample` on the calling thread.
/// The job blocks while `max_buffered_bytes` are queued.
void run_buffered_job(
    std::size_t max_buffered_bytes, const std::stop_token& stop_token,
    const SampleCallback& on_sample,
    const std::function<void(const std::stop_token&, const SampleCallback&)>& job);

}  // namespace medit
