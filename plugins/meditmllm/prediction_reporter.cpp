#include "prediction_reporter.h"

#include "medit/element/error_reporter.h"
#include "medit/tasks/frame_loader.h"
#include "medit/util/atomic_file.h"
#include "medit/util/strings.h"

namespace medit {

PredictionReporter::PredictionReporter(GstElement* element, const PredictionOptions& options,
                                       std::string output_path)
    : element_{element},
      predictor_{options.predictor_settings},
      editing_message_{trim_whitespace(options.editing_message)},
      output_path_{std::move(output_path)},
      input_paths_{options.predictor_settings.prompt_file_path,
                   options.predictor_settings.model_settings.key_file_path} {
  if (editing_message_.empty())
    throw Error{ErrorCode::invalid_argument,
                "property message is empty: expected the editing message"};
  if (!output_path_.empty()) std::ignore = AtomicFile{output_path_, input_paths_};
}

void PredictionReporter::set_video_path(const std::string& video_path) {
  input_paths_.push_back(video_path);
  video_id_ = derive_video_id(video_path);
  check_destination_path(output_path_, input_paths_);
}

void PredictionReporter::post_message(GstStructure* structure) const {
  gst_element_post_message(element_, gst_message_new_element(GST_OBJECT(element_), structure));
}

CutListener PredictionReporter::make_listener() {
  const auto on_cut = [this](const ParsedCut& cut) {
    ++cut_count_;
    if (!cut.range) return;
    // The conversion to a JSON string ensures that `rationale` is valid UTF-8.
    const std::string rationale = Json::make_string(cut.rationale).get_string();
    post_message(gst_structure_new("medit-model-cut", "cut", G_TYPE_INT, cut_count_,  //
                                   "start", G_TYPE_INT64, cut.range->start.count(),   //
                                   "end", G_TYPE_INT64, cut.range->end.count(),       //
                                   "rationale", G_TYPE_STRING, rationale.c_str(), nullptr));
  };
  const auto on_retract = [this] {
    cut_count_ = committed_cut_count_;
    post_message(gst_structure_new("medit-model-retraction", "first-cut", G_TYPE_INT,
                                   cut_count_ + 1, nullptr));
  };
  return {on_cut, on_retract, std::bind_front(post_warning, element_)};
}

void PredictionReporter::report_prediction(const Prediction& prediction, bool is_complete) {
  committed_cut_count_ = cut_count_;
  Json row = predictor_.build_row(video_id_, editing_message_, prediction);
  if (!is_complete) row.set_member("complete", Json::make_boolean(false));
  const std::string row_text = row.serialize(2) + "\n";
  if (!output_path_.empty()) write_file_atomically(output_path_, row_text, input_paths_);
  post_message(gst_structure_new("medit-model-answer", "cuts-text", G_TYPE_STRING,
                                 row_text.c_str(),  //
                                 "complete", G_TYPE_BOOLEAN, is_complete ? TRUE : FALSE, nullptr));
}

}  // namespace medit
