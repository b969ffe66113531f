#include "medit/gstutil/ordered_pool.h"

namespace medit {
namespace {

/// The job that is being drained may always queue this many samples, even if the buffer is full.
/// Otherwise later jobs could fill the buffer and starve it.
constexpr std::size_t kReservedSampleCount = 4;

}  // namespace

OrderedPool::OrderedPool(std::size_t job_count, unsigned worker_count,
                         std::size_t max_buffered_bytes, Job job)
    : job_count_{job_count}, max_buffered_bytes_{max_buffered_bytes}, job_{std::move(job)} {
  while (workers_.size() < std::min<std::size_t>(worker_count, job_count)) {
    workers_.emplace_back([this](const std::stop_token& stop_token) { run_worker(stop_token); });
  }
}

OrderedPool::~OrderedPool() {
  for (std::jthread& worker : workers_) worker.request_stop();
}

void OrderedPool::run_worker(const std::stop_token& stop_token) {
  std::unique_lock lock{mutex_};
  const auto has_capacity = [&] {
    return job_outputs_.empty() || buffered_byte_count_ < max_buffered_bytes_;
  };
  while (producer_condition_.wait(lock, stop_token, has_capacity) && next_job_index_ < job_count_ &&
         !stop_token.stop_requested()) {
    const std::size_t job_index = next_job_index_++;
    JobOutput& job_output = job_outputs_.emplace_back();
    lock.unlock();
    std::exception_ptr exception;
    try {
      job_(job_index, stop_token,
           [&](Sample sample) { enqueue_sample(job_output, std::move(sample), stop_token); });
    } catch (...) {
      exception = std::current_exception();
    }
    lock.lock();
    job_output.exception = exception;
    job_output.is_finished = true;
    consumer_condition_.notify_one();
  }
}

void OrderedPool::enqueue_sample(JobOutput& job_output, Sample sample,
                                 const std::stop_token& stop_token) {
  std::unique_lock lock{mutex_};
  const auto is_job_being_drained = [&] { return &job_output == &job_outputs_.front(); };
  producer_condition_.wait(lock, stop_token, [&] {
    return buffered_byte_count_ < max_buffered_bytes_ ||
           (is_job_being_drained() && job_output.samples.size() < kReservedSampleCount);
  });
  throw_if_stop_requested(stop_token);
  buffered_byte_count_ += gst_buffer_get_size(sample.buffer.get());
  job_output.samples.push_back(std::move(sample));
  if (is_job_being_drained()) consumer_condition_.notify_one();
}

void OrderedPool::drain_next_job(const std::stop_token& stop_token,
                                 const SampleCallback& on_sample) {
  std::unique_lock lock{mutex_};
  for (;;) {
    consumer_condition_.wait(lock, stop_token, [&] {
      return !job_outputs_.empty() &&
             (job_outputs_.front().is_finished || !job_outputs_.front().samples.empty());
    });
    throw_if_stop_requested(stop_token);
    JobOutput& job_output = job_outputs_.front();
    if (job_output.samples.empty()) break;
    Sample sample = std::move(job_output.samples.front());
    job_output.samples.pop_front();
    buffered_byte_count_ -= gst_buffer_get_size(sample.buffer.get());
    producer_condition_.notify_all();
    lock.unlock();
    on_sample(std::move(sample));
    lock.lock();
  }
  const std::exception_ptr exception = job_outputs_.front().exception;
  job_outputs_.pop_front();
  producer_condition_.notify_all();
  if (exception) std::rethrow_exception(exception);
}

void run_buffered_job(
    std::size_t max_buffered_bytes, const std::stop_token& stop_token,
    const SampleCallback& on_sample,
    const std::function<void(const std::stop_token&, const SampleCallback&)>& job) {
  OrderedPool pool{
      1, 1, max_buffered_bytes,
      [&](std::size_t, const std::stop_token& job_stop_token, const SampleCallback& on_job_sample) {
        job(job_stop_token, on_job_sample);
      }};
  pool.drain_next_job(stop_token, on_sample);
}

}  // namespace medit
