#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "medit/sampling/sampler.h"

namespace medit {

/// Runs sample_video() on a dedicated thread, so that the caller can pull one frame at a time.
/// The destructor cancels the sampling.
class SampleReader {
 public:
  /// `on_start` is called on the sampling thread, as SampleSink::on_start.
  SampleReader(SampleRequest request, std::function<void(Time duration)> on_start);

  /// Returns the next frame, or std::nullopt after the last. Rethrows an error of sample_video()
  /// after the frames that precede it. A call that `stop_token` cancels loses no frame.
  [[nodiscard]] std::optional<Sample> read_sample(const std::stop_token& stop_token);

 private:
  static constexpr std::size_t kMaxQueuedFrameCount = 4;

  void enqueue_sample(Sample sample, const std::stop_token& stop_token);

  std::mutex mutex_;
  std::condition_variable_any queue_condition_;
  std::deque<Sample> frame_queue_;
  bool is_finished_ = false;
  std::exception_ptr error_;
  std::jthread sampling_thread_;
};

}  // namespace medit
