#pragma once

#include <thread>

#include "medit/element/error_reporter.h"
#include "medit/element/stream_generator.h"
#include "medit/playback/live_edit.h"
#include "prediction_reporter.h"

namespace medit {

/// Holds the properties of meditlivesrc.
struct LiveOptions {
  std::string source_path, output_path;
  PredictionOptions prediction_options;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return OptionSpecs{{"location", "Path of the source video", &source_path},
                       {"save-location", "Path of the cut list to write", &output_path}} +
           prediction_options.get_option_specs();
  }
};

/// Requests an edit on a dedicated thread, and plays each cut as soon as it is parsed.
class LiveGenerator final : public StreamGenerator {
 public:
  LiveGenerator(GstElement* element, const LiveOptions& options, ErrorReporter& error_reporter);

  [[nodiscard]] std::optional<Time> get_duration() const override {
    return live_edit_.get_duration();
  }
  void generate_stream(const Request& request) override;
  [[nodiscard]] std::string format_location(Time /*position*/) const override {
    return source_path_;
  }

 private:
  void request_edit(const std::stop_token& stop_token);

  GstElement* element_;
  std::string source_path_;
  PredictionReporter prediction_reporter_;
  LiveEdit live_edit_;
  std::jthread request_thread_;
};

}  // namespace medit
