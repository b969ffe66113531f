#include "medit/tasks/judge.h"

#include <algorithm>
#include <format>

#include "medit/response/short_responses.h"
#include "medit/tasks/frame_loader.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr int kDefaultFrameCount = 48;

// The paper's prompt is unpublished.
constexpr std::string_view kJudgePrompt =
    R"(Above are frames of two cut-only edits of one video, A and B. Each frame comes after its time in its own edit. Both were made to convey this message:

{message}

Which edit conveys the message better with its pictures? Consider the choice of shots, their order, their continuity and the pacing. You must choose one.

Answer with JSON only: {"choice": "A"} or {"choice": "B"})";

Json build_judgment_row(const Json& row_template, const PairwiseComparison& comparison,
                        const ChatResponse& response) {
  const auto is_first_preferred = parse_pairwise_choice(response.text);
  if (!is_first_preferred)
    throw make_invalid_response_error("selects neither edit A nor edit B", response.text);
  return make_response_row(
      row_template,
      Json::make_object(
          {{"winner", Json::make_string(
                          *is_first_preferred == comparison.is_model_first ? "model" : "editor")}}),
      response);
}

}  // namespace

Judge::Judge(const PredictorSettings& settings)
    : model_{settings.model_settings},
      sampling_params_{settings.sampling_params},
      prompt_{settings.prompt_file_path, kJudgePrompt} {
  if (sampling_params_.has_automatic_rate()) sampling_params_.frame_count = kDefaultFrameCount;
}

std::vector<std::string> Judge::get_key_columns() {
  std::vector<std::string> key_columns = PairwiseComparison::kKeyColumnNames;
  key_columns.emplace_back("judge");
  return key_columns;
}

ChatRequest Judge::build_request(const SampledFrames& first_edit_frames,
                                 const SampledFrames& second_edit_frames,
                                 const std::string& message) const {
  ChatRequest request{
      .schema = make_object_schema(
          {{"choice", Json::make_object({{"type", Json::make_string("string")},
                                         {"enum", Json::make_string_array({"A", "B"})}})}})};
  for (const auto& [edit_label, sampled_frames] :
       {std::pair{"A", &first_edit_frames}, {"B", &second_edit_frames}}) {
    request.parts.emplace_back(std::format("Edit {}:", edit_label));
    append_labeled_frames(sampled_frames->frames, request);
  }
  request.parts.emplace_back(prompt_.expand_placeholders({{"message", message}}));
  return request;
}

Json Judge::build_row_template(const PairwiseComparison& comparison, const VideoFile& video) const {
  Json row = Json::make_object({{"format_version", Json::make_integer(kFormatVersion)}});
  row.add_missing_members(comparison.get_key_columns());
  row.set_member("judge", Json::make_string(model_.get_settings().model_name));
  row.set_member("settings", model_.build_settings_json(prompt_, sampling_params_));
  if (!video.frame_rate) return row;
  const auto format_timecode_rate = [&](const ResolvedRow* resolved_row) {
    return format_frame_rate(resolved_row->row->cut_list.timecode_rate.value_or(*video.frame_rate));
  };
  row.set_member("inputs",
                 Json::make_string(std::format("timecodes at {} and {}",
                                               format_timecode_rate(comparison.prediction),
                                               format_timecode_rate(comparison.reference))));
  return row;
}

std::vector<RequestJob> Judge::make_jobs(const EvaluationSet& evaluation_set,
                                         const VideoFiles& videos,
                                         const DryRunCallback& on_dry_run) const {
  std::vector<PairwiseComparison> comparisons;
  for (const EvaluationSet::ModelPredictions& predictions : evaluation_set.get_models())
    std::ranges::copy(make_pairwise_comparisons(evaluation_set, predictions),
                      std::back_inserter(comparisons));
  std::ranges::stable_sort(comparisons, {}, &PairwiseComparison::evaluation_case);

  std::map<const Row*, std::shared_ptr<LazySampledFrames>> loaders_by_row;
  std::vector<RequestJob> jobs;
  for (const PairwiseComparison& comparison : comparisons) {
    const VideoFile& video = videos.at(comparison.evaluation_case->dataset_case.video_id);
    const auto get_frame_loader = [&](const ResolvedRow* resolved_row) {
      auto& frame_loader = loaders_by_row[resolved_row->row];
      if (!frame_loader)
        frame_loader = std::make_shared<LazySampledFrames>(video.path, sampling_params_,
                                                           &resolved_row->row->cut_list);
      return frame_loader;
    };
    const Json row_template = build_row_template(comparison, video);
    const auto run_job = [this, comparison, row_template, on_dry_run, &video,
                          first_edit_frames =
                              get_frame_loader(comparison.is_model_first ? comparison.prediction
                                                                         : comparison.reference),
                          second_edit_frames =
                              get_frame_loader(comparison.is_model_first ? comparison.reference
                                                                         : comparison.prediction)](
                             const std::stop_token& stop_token) {
      video.throw_if_error();
      if (!comparison.prediction->has_cut_before(video.duration))
        return make_response_row(row_template,
                                 Json::make_object({{"forfeit", Json::make_boolean(true)}}), {});
      const ChatRequest request = build_request(first_edit_frames->get_frames(stop_token),
                                                second_edit_frames->get_frames(stop_token),
                                                comparison.evaluation_case->dataset_case.message);
      if (on_dry_run) {
        on_dry_run(request);
        return Json{row_template};
      }
      return build_judgment_row(row_template, comparison, model_.send_request(request, stop_token));
    };
    jobs.push_back(
        {std::format("{}, model {}", comparison.evaluation_case->dataset_case.get_display_name(),
                     quote_text(*comparison.model_name)),
         row_template, run_job});
  }
  return jobs;
}

}  // namespace medit
