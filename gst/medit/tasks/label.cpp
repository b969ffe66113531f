#include "medit/tasks/label.h"

#include <algorithm>
#include <format>

#include "medit/eval/difficulty.h"
#include "medit/response/short_responses.h"

namespace medit {
namespace {

// The paper defines the two scales; its prompt is unpublished.
constexpr std::string_view kLabelPrompt =
    R"(A video editor is asked to cut a long video so that it conveys this message:

{message}

Rate the message on two scales.

Ambiguity: how open to interpretation is it? 1 means that it has one clear, concrete reading, and 5 that many narratives would be equally valid.

Contextfulness: how much outside knowledge does it need? 1 means none, and 5 that it presupposes familiarity with a specific topic.

Answer with JSON only: {"ambiguity": <1 to 5>, "contextfulness": <1 to 5>})";

}  // namespace

std::vector<RequestJob> make_label_jobs(const std::vector<DatasetCase>& cases, const Model& model,
                                        const std::string& prompt_file_path,
                                        const DryRunCallback& on_dry_run) {
  const Prompt prompt{prompt_file_path, kLabelPrompt};
  const Json rating_schema = Json::parse(R"({"type": "integer", "minimum": 1, "maximum": 5})");
  std::vector<RequestJob> jobs;
  for (const DatasetCase& dataset_case : cases) {
    if (dataset_case.message.empty() ||
        std::ranges::all_of(get_case_difficulty(dataset_case), &std::optional<double>::has_value))
      continue;
    const ChatRequest request{{prompt.expand_placeholders({{"message", dataset_case.message}})},
                              make_object_schema({{kDifficultyLabelNames[0], rating_schema},
                                                  {kDifficultyLabelNames[1], rating_schema}})};
    const Json row_template =
        Json::make_object({{"format_version", Json::make_integer(kFormatVersion)},
                           {"video_id", Json::make_string(dataset_case.video_id)},
                           {"message", Json::make_string(dataset_case.message)},
                           {"model", Json::make_string(model.get_settings().model_name)},
                           {"model_labelled", Json::make_boolean(true)},
                           {"settings", model.build_settings_json(prompt, {})}});
    const auto run_job = [&model, request, row_template,
                          on_dry_run](const std::stop_token& stop_token) {
      if (on_dry_run) {
        on_dry_run(request);
        return Json{row_template};
      }
      const ChatResponse response = model.send_request(request, stop_token);
      Json ratings = Json::make_object({});
      for (const char* scale_name : kDifficultyLabelNames) {
        const auto rating = parse_rating(response.text, scale_name);
        if (!rating)
          throw make_invalid_response_error(
              std::format("contains no {} rating from 1 to 5", scale_name), response.text);
        ratings.set_member(scale_name, Json::make_integer(*rating));
      }
      return make_response_row(row_template, ratings, response);
    };
    jobs.push_back({dataset_case.get_display_name(), row_template, run_job});
  }
  return jobs;
}

}  // namespace medit
