#include "medit/eval/report/report_data.h"

#include <glib.h>

#include <filesystem>

namespace medit {
namespace {

namespace fs = std::filesystem;

Json make_relative_url(const std::string& video_path, const std::string& page_path) {
  const fs::path relative_path =
      fs::relative(fs::absolute(video_path), fs::absolute(page_path).parent_path());
  g_autofree gchar* url = g_uri_escape_string(relative_path.c_str(), "/", FALSE);
  return Json::make_string(url);
}

Json make_report_edit(const std::string& edit_name, const ResolvedRow& resolved_row) {
  std::vector<Json> cut_arrays;
  for (std::size_t i = 0; i < resolved_row.resolved_cuts.ranges.size(); ++i) {
    const TimeRange& range = resolved_row.resolved_cuts.ranges[i];
    cut_arrays.push_back(Json::make_array(
        {Json::make_number(to_seconds(range.start)), Json::make_number(to_seconds(range.end)),
         Json::make_string(resolved_row.resolved_cuts.valid_cuts[i]->rationale)}));
  }
  return Json::make_object(
      {{"name", Json::make_string(edit_name)}, {"cuts", Json::make_array(cut_arrays)}});
}

}  // namespace

Json make_report_data(const EvaluationSet& evaluation_set, const Json& score_report,
                      const std::map<std::string, std::string>& video_paths,
                      const std::string& page_path) {
  std::vector<Json> case_objects;
  for (const EvaluationSet::EvaluationCase& evaluation_case : evaluation_set.get_cases()) {
    std::vector<Json> reference_edits;
    reference_edits.reserve(evaluation_case.references.size());
    for (const ResolvedRow& reference : evaluation_case.references)
      reference_edits.push_back(make_report_edit(reference.row->annotator, reference));
    std::vector<Json> model_edits;
    for (const EvaluationSet::ModelPredictions& model : evaluation_set.get_models())
      model_edits.push_back(make_report_edit(model.name, model.predictions[case_objects.size()]));
    const auto video_entry = video_paths.find(evaluation_case.dataset_case.video_id);
    case_objects.push_back(Json::make_object(
        {{"video_id", Json::make_string(evaluation_case.dataset_case.video_id)},
         {"message", Json::make_string(evaluation_case.dataset_case.message)},
         {"length", Json::make_number(to_seconds(evaluation_case.video_duration))},
         {"video", video_entry == video_paths.end()
                       ? Json::make_null()
                       : make_relative_url(video_entry->second, page_path)},
         {"editors", Json::make_array(reference_edits)},
         {"models", Json::make_array(model_edits)}}));
  }
  return Json::make_object({{"scores", score_report}, {"cases", Json::make_array(case_objects)}});
}

}  // namespace medit
