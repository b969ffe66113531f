#pragma once

#include <condition_variable>
#include <thread>

#include "medit/mllm/predictor.h"
#include "medit/plan/sample_plan.h"
#include "medit/plan/sampling_params.h"
#include "medit/sampling/frame_preprocessor.h"

namespace medit {

/// Samples the frames of a stream, and sends them to a model at end of stream. For an unbounded
/// stream it sends one request per window, while it collects the next window. It is not
/// thread-safe. The destructor cancels a pending request.
///
/// A stop request interrupts only the wait in push_frame() or finish_stream(); the call may then be
/// repeated.
class StreamPredictor {
 public:
  struct InputInfo {
    /// Returns the stream's currently known end time, or zero if it is unknown.
    std::function<Time()> query_end_time;
    bool is_live = false;
    /// The duration that each request covers; zero selects it automatically.
    Time window_duration{};
  };
  /// Receives the prediction accumulated over all windows so far, on the request thread.
  using PredictionCallback = std::function<void(const Prediction&, bool is_complete)>;

  StreamPredictor(const Predictor& predictor, std::string message, InputInfo input_info,
                  CutListener listener, PredictionCallback on_prediction);

  void push_frame(Sample frame, TimeRange display_range, Orientation orientation,
                  const std::stop_token& stop_token);
  void finish_stream(const std::stop_token& stop_token);

 private:
  void configure_sampling(const Sample& first_frame, Time start_time);
  void update_expected_end_time(Time stream_time);
  void finalize_frames(SampledFrames& sampled_frames) const;
  void wait_for_response(const std::stop_token& stop_token);
  void start_request(bool is_last_request);

  const Predictor& predictor_;
  const std::string message_;
  const InputInfo input_info_;
  const CutListener listener_;
  const PredictionCallback on_prediction_;

  SamplingParams sampling_params_;
  bool should_keep_all_frames_ = false;  // True if the input is already sampled.
  Time window_duration_{};
  // The estimated end time of the stream; nullopt if the stream is split into windows.
  std::optional<Time> expected_end_time_;
  std::optional<SampleSelector> frame_selector_;
  std::unique_ptr<FramePreprocessor> preprocessor_;
  Orientation orientation_ = kIdentityOrientation;
  SampledFrames sampled_frames_;
  bool has_sent_request_ = false;
  bool has_sent_last_request_ = false;
  Prediction accumulated_prediction_;  // Only the request thread accesses this member.

  std::mutex mutex_;
  std::condition_variable_any request_finished_condition_;
  bool is_request_pending_ = false;
  std::exception_ptr request_exception_;
  std::jthread request_thread_;
};

}  // namespace medit
