#pragma once

#include <gst/base/gstbasesink.h>

#include "medit/tasks/stream_predictor.h"
#include "prediction_reporter.h"

namespace medit {

/// Holds the properties of meditmllmsink.
struct SinkOptions {
  std::string output_path;
  Time window_duration{};
  PredictionOptions prediction_options;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return OptionSpecs{
               {"location", "Path of the cut list to write", &output_path},
               {"window",
                "Duration of the input per request; by default only live or unbounded input "
                "is split",
                &window_duration, 0.1, 86'400}} +
           prediction_options.get_option_specs();
  }
};

/// Holds the state of meditmllmsink from PAUSED until READY. Any thread may call interrupt_wait(),
/// resume_waiting() and discard_request(); only the streaming thread may call the others.
class SinkState {
 public:
  SinkState(GstBaseSink* sink, const SinkOptions& options);

  void set_caps(Caps caps) { caps_ = std::move(caps); }
  void update_orientation(GstTagList* tags);
  /// Records the stream time of the first `frame`, even if a seek follows before it is rendered.
  void record_first_stream_time(const GstBuffer* frame);
  GstFlowReturn render_frame(GstBuffer* frame);
  GstFlowReturn finish_stream();

  /// Unblocks a wait for the response, as on a pause. The request continues.
  void interrupt_wait();
  void resume_waiting();
  /// Cancels the request and discards the frames, as on a flush.
  void discard_request();

 private:
  [[nodiscard]] std::shared_ptr<StreamPredictor> get_stream_predictor();
  GstFlowReturn run_interruptible_operation(
      const std::function<void(const std::stop_token&)>& operation);

  GstBaseSink* sink_;
  Time window_duration_;
  PredictionReporter prediction_reporter_;
  Caps caps_;
  Orientation orientation_ = kIdentityOrientation;
  std::optional<Time> first_stream_time_;
  std::atomic<bool> was_flushed_ = false;

  std::mutex mutex_;
  std::stop_source stop_source_;
  std::shared_ptr<StreamPredictor> stream_predictor_;
};

}  // namespace medit
