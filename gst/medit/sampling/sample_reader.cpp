#include "medit/sampling/sample_reader.h"

namespace medit {

SampleReader::SampleReader(SampleRequest request, std::function<void(Time duration)> on_start)
    : sampling_thread_{[this, request = std::move(request),
                        on_start = std::move(on_start)](const std::stop_token& stop_token) {
        std::exception_ptr error;
        try {
          sample_video(request, stop_token, {on_start, [&](Sample sample) {
                                               enqueue_sample(std::move(sample), stop_token);
                                             }});
        } catch (...) {
          error = std::current_exception();
        }
        const std::scoped_lock lock{mutex_};
        error_ = error;
        is_finished_ = true;
        queue_condition_.notify_all();
      }} {}

void SampleReader::enqueue_sample(Sample sample, const std::stop_token& stop_token) {
  std::unique_lock lock{mutex_};
  queue_condition_.wait(lock, stop_token,
                        [&] { return frame_queue_.size() < kMaxQueuedFrameCount; });
  throw_if_stop_requested(stop_token);
  frame_queue_.push_back(std::move(sample));
  queue_condition_.notify_all();
}

std::optional<Sample> SampleReader::read_sample(const std::stop_token& stop_token) {
  std::unique_lock lock{mutex_};
  queue_condition_.wait(lock, stop_token, [&] { return !frame_queue_.empty() || is_finished_; });
  throw_if_stop_requested(stop_token);
  if (frame_queue_.empty()) {
    if (error_) std::rethrow_exception(error_);
    return std::nullopt;
  }
  Sample sample = std::move(frame_queue_.front());
  frame_queue_.pop_front();
  queue_condition_.notify_all();
  return sample;
}

}  // namespace medit
