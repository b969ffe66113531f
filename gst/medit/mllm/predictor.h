#pragma once

#include "medit/mllm/model.h"
#include "medit/plan/sampling_params.h"
#include "medit/response/cut_candidates.h"

namespace medit {

struct PredictorSettings {
  ModelSettings model_settings;
  SamplingParams sampling_params;
  std::string prompt_file_path;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return model_settings.get_option_specs() + sampling_params.get_option_specs() +
           OptionSpecs{make_prompt_file_option(prompt_file_path)};
  }
};

/// The frames that are sent to a model, and the time range of the video that they cover.
struct SampledFrames {
  static constexpr std::size_t kMaxTotalBytes = 256 << 20;

  std::vector<JpegFrame> frames;
  TimeRange range;
  bool is_entire_video = true;  ///< False if `range` is one window of a stream.

  /// Appends `frame`. Throws if the total JPEG size exceeds kMaxTotalBytes.
  void add_frame(JpegFrame frame);

 private:
  std::size_t total_bytes_ = 0;
};

struct CutListener {
  /// Receives each cut as soon as it is complete and known not to be part of the reasoning.
  std::function<void(const ParsedCut&)> on_cut = [](const ParsedCut&) {};
  /// Signals that the cuts reported so far are invalid, because the model revised its list or a
  /// retry returned a different one.
  std::function<void()> on_retract = [] {};
  std::function<void(const std::string&)> on_warning = [](const std::string&) {};
};

/// A model's parsed response for one video, or for consecutive windows of a stream.
struct Prediction {
  std::vector<ParsedCut> cuts;
  std::string prompt_text, response_text;
  ParseFixups fixups;
  std::vector<std::string> warnings;
  std::size_t frame_count = 0;
  Time video_duration{};  ///< The end time of the range that was sent.
  std::optional<std::int64_t> prompt_token_count, completion_token_count;

  void append_prediction(const Prediction& next_prediction);
};

/// Returns the template in `prompt_file_path`, or the built-in prompt for an entire video or for a
/// window if `prompt_file_path` is empty.
[[nodiscard]] Prompt load_edit_prompt(const std::string& prompt_file_path,
                                      bool is_entire_video = true);
/// Builds the request, without a schema, for an edit of `range` that conveys `message`. Training
/// examples use the same request.
[[nodiscard]] ChatRequest build_edit_request(const Prompt& prompt,
                                             const std::vector<JpegFrame>& frames, TimeRange range,
                                             const std::string& message);

/// Requests edits from a model. It is thread-safe.
class Predictor {
 public:
  explicit Predictor(const PredictorSettings& settings);

  [[nodiscard]] const Model& get_model() const { return model_; }
  /// Returns the sampling parameters, limited to the provider's maximum frame count.
  [[nodiscard]] const SamplingParams& get_sampling_params() const { return sampling_params_; }
  [[nodiscard]] ChatRequest build_request(const SampledFrames& sampled_frames,
                                          const std::string& message) const;

  /// Requests an edit that conveys `message`. Throws a ModelError if the response is incomplete, or
  /// if it has no cut and `sampled_frames.is_entire_video` is true.
  [[nodiscard]] Prediction predict_edit(const SampledFrames& sampled_frames,
                                        const std::string& message,
                                        const std::stop_token& stop_token,
                                        const CutListener& listener = {}) const;

  /// Returns `prediction` as a cut list that is also a valid data set row.
  [[nodiscard]] Json build_row(const std::string& video_id, const std::string& message,
                               const Prediction& prediction) const;
  /// Returns the columns of build_row() that do not depend on the response.
  [[nodiscard]] Json build_row_template(const std::string& video_id,
                                        const std::string& message) const;

 private:
  Model model_;
  SamplingParams sampling_params_;
  Prompt video_prompt_, window_prompt_;
};

[[nodiscard]] Json to_json(const ParsedCut& cut);

}  // namespace medit
