#include "cli/evaluation_input.h"

#include <algorithm>
#include <format>

#include "cli/console.h"
#include "cli/process.h"
#include "medit/util/strings.h"
#include "medit/util/threads.h"

namespace medit {

void EvaluationInput::declare_options(Command& command) {
  command.add_option("--references", references_path_, kDatasetHelp);
  command.add_path_list_option("--predictions", prediction_paths_,
                               "One or more data sets of predictions, from any number of models");
  command.add_option("--videos", video_directory_, kVideosHelp);
  rates_option_.declare_option(command);
}

void EvaluationInput::declare_resampling_options(Command& command) {
  command.add_options(
      {{"resamples", "The number of bootstrap resamples", &resampling_.resample_count, 1, 1e6},
       {"seed", "The seed of the random number generator", &resampling_.seed, 0, 2e9}});
}

void EvaluationInput::declare_scoring_options(Command& command) {
  declare_resampling_options(command);
  command.add_option("--labels", labels_path_,
                     "The output of medit label, for references without difficulty ratings");
  command.add_option("--judgments", judgments_path_,
                     "The output of medit judge, for the preference column");
}

const EvaluationSet& EvaluationInput::load_evaluation_set(bool require_predictions,
                                                          bool require_videos) {
  if (references_path_.empty()) throw UsageError{"--references is required"};
  if (require_predictions && prediction_paths_.empty())
    throw UsageError{"--predictions is required"};
  if (require_videos && video_directory_.empty()) throw UsageError{"--videos is required"};
  reference_dataset_ = read_dataset(references_path_, {.flatten = true});
  prediction_datasets_.resize(prediction_paths_.size());
  run_jobs_in_parallel(
      prediction_datasets_.size(), get_core_count(), [&](std::size_t dataset_index) {
        prediction_datasets_[dataset_index] = read_dataset(
            prediction_paths_[dataset_index], {.flatten = true, .is_prediction = true});
      });
  if (!video_directory_.empty()) {
    init_gstreamer();
    videos_ = find_and_probe_videos(video_directory_, reference_dataset_);
  }
  for (const auto& [video_id, video] : videos_) {
    if (!video_id.empty() && !video.error_message.empty()) print_warning(video.error_message);
  }

  const RateOverrides rate_overrides = rates_option_.read_overrides(reference_dataset_);
  rate_estimates_ =
      resolve_timecode_rates(reference_dataset_, rate_overrides, make_video_info_lookup(videos_));
  for (Dataset& prediction_dataset : prediction_datasets_)
    rate_estimates_.merge(resolve_timecode_rates(prediction_dataset, rate_overrides,
                                                 make_video_info_lookup(videos_)));
  print_inferred_rates(rate_estimates_);
  evaluation_set_ = std::make_unique<EvaluationSet>(reference_dataset_, prediction_datasets_,
                                                    make_video_info_lookup(videos_));
  std::ranges::for_each(evaluation_set_->get_warnings(), print_warning);
  std::ranges::for_each(evaluation_set_->get_errors(), print_error);
  return *evaluation_set_;
}

Json EvaluationInput::build_score_report(ScoreSettings settings) const {
  settings.resampling_settings = resampling_;
  if (!labels_path_.empty()) settings.label_records = read_records(labels_path_);
  if (judgments_path_.empty()) return medit::compute_score_report(*evaluation_set_, settings);
  std::vector<Json> judgment_rows;
  for (const Record& record : read_records(judgments_path_))
    record.error_message.empty() ? judgment_rows.push_back(record.value)
                                 : print_warning(record.error_message);
  with_error_context(judgments_path_, [&] { settings.judgments.emplace(judgment_rows, ""); });

  Json score_report = medit::compute_score_report(*evaluation_set_, settings);
  for (const Json& model_scores : score_report.at("models").get_elements()) {
    const auto unjudged_pair_count = model_scores.find_nested_member("preference/unjudged_pairs");
    if (unjudged_pair_count && unjudged_pair_count->get_number() == 0) continue;
    print_warning(std::format("{}: {} pairs of {} are not judged", judgments_path_,
                              unjudged_pair_count ? unjudged_pair_count->serialize() : "all",
                              quote_text(model_scores.get_identifier("model"))));
  }
  return score_report;
}

std::vector<std::string> EvaluationInput::get_input_paths() const {
  std::vector<std::string> input_paths = prediction_paths_;
  input_paths.insert(input_paths.end(), {references_path_, labels_path_, judgments_path_,
                                         rates_option_.get_rates_path()});
  for (const auto& [video_id, video] : videos_) input_paths.push_back(video.path);
  return input_paths;
}

Json EvaluationInput::get_diagnostics() const {
  std::vector<Json> rate_records;
  for (const auto& [annotator_key, estimate] : rate_estimates_)
    rate_records.push_back(to_json(annotator_key, estimate));
  return Json::make_object({{"warnings", Json::make_string_array(evaluation_set_->get_warnings())},
                            {"errors", Json::make_string_array(evaluation_set_->get_errors())},
                            {"timecode_rates", Json::make_array(rate_records)}});
}

}  // namespace medit
