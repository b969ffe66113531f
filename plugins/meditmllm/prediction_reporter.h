#pragma once

#include <gst/gst.h>

#include "medit/mllm/predictor.h"

namespace medit {

/// Holds the properties of the elements that request an edit from a model.
struct PredictionOptions {
  PredictorSettings predictor_settings;
  std::string editing_message;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return OptionSpecs{
               {"message", "The editing message that the edit must convey", &editing_message}} +
           predictor_settings.get_option_specs();
  }
};

/// Posts a model's cuts and prediction on the bus of an element, and saves the prediction.
class PredictionReporter {
 public:
  /// Throws if `options` is invalid or `output_path` is not writable, before any request is sent.
  PredictionReporter(GstElement* element, const PredictionOptions& options,
                     std::string output_path);

  [[nodiscard]] const Predictor& get_predictor() const { return predictor_; }
  [[nodiscard]] const std::string& get_editing_message() const { return editing_message_; }

  /// Derives the row's video ID from `video_path`. Throws if the output would overwrite that file.
  void set_video_path(const std::string& video_path);

  // Only the request's thread may call the listener and the following functions.
  [[nodiscard]] CutListener make_listener();
  void report_prediction(const Prediction& prediction, bool is_complete);
  void reset_cut_count() { cut_count_ = committed_cut_count_ = 0; }

 private:
  void post_message(GstStructure* structure) const;

  GstElement* element_;
  Predictor predictor_;
  std::string editing_message_, output_path_;
  std::vector<std::string> input_paths_;
  std::string video_id_;
  int cut_count_ = 0;
  int committed_cut_count_ = 0;  // The number of cuts in complete responses.
};

}  // namespace medit
