#include "medit/eval/score_report.h"

#include <algorithm>

#include "medit/util/log.h"
#include "medit/util/threads.h"

namespace medit {
namespace {

using MetricSummary = std::vector<std::optional<ConfidenceInterval>>;

template <typename Values, typename ToJson>
Json make_metric_object(const Values& values, ToJson value_to_json) {
  Json metric_object = Json::make_object({});
  for (std::size_t i = 0; i < kMetricNames.size(); ++i) {
    const auto& value = values[i];
    metric_object.set_member(kMetricNames[i], value ? value_to_json(*value) : Json::make_null());
  }
  return metric_object;
}

Json make_summary_row(const std::string& model_name, const MetricSummary& summary) {
  return Json::make_object(
      {{"model", Json::make_string(model_name)},
       {"metrics",
        make_metric_object(
            summary, [](ConfidenceInterval estimate) { return Json::make_number(estimate.mean); })},
       {"intervals", make_metric_object(summary, [](ConfidenceInterval estimate) {
          return to_json(estimate).at("interval");
        })}});
}

const char* get_prediction_status(const ResolvedRow& prediction) {
  if (!prediction.row) return "missing";
  return prediction.has_error() ? "failed" : "scored";
}

Json make_case_rows(const EvaluationSet& evaluation_set,
                    const EvaluationSet::ModelPredictions& model, const CaseMetrics& metrics,
                    const CaseDifficulties& difficulties) {
  std::vector<Json> case_rows;
  for (std::size_t case_index = 0; case_index < metrics.size(); ++case_index) {
    const DatasetCase& dataset_case = evaluation_set.get_cases()[case_index].dataset_case;
    const ResolvedRow& prediction = model.predictions[case_index];
    Json& row = case_rows.emplace_back(Json::make_object(
        {{"video_id", Json::make_string(dataset_case.video_id)},
         {"message", Json::make_string(dataset_case.message)},
         {"status", Json::make_string(get_prediction_status(prediction))},
         {"metrics", make_metric_object(metrics[case_index], Json::make_number)}}));
    for (std::size_t i = 0; i < kDifficultyLabelNames.size(); ++i)
      row.set_member(kDifficultyLabelNames[i], to_json(difficulties.labels_by_case[case_index][i]));
  }
  return Json::make_array(case_rows);
}

Json count_prediction_statuses(const EvaluationSet::ModelPredictions& model) {
  return Json::make_object(
      {{"missing",
        Json::make_integer(std::ranges::count(model.predictions, nullptr, &ResolvedRow::row))},
       {"failed",
        Json::make_integer(std::ranges::count_if(model.predictions, &ResolvedRow::has_error))},
       {"duplicates", Json::make_count(model.duplicate_count)},
       {"unmatched", Json::make_count(model.unmatched_count)}});
}

Json compare_models(const EvaluationSet& evaluation_set, const std::vector<CaseMetrics>& metrics,
                    const ScoreSettings& settings) {
  const MetricSummary summary = summarize_metrics(
      evaluation_set,
      subtract_metrics(metrics[evaluation_set.get_model_index(settings.compared_model_name)],
                       metrics[evaluation_set.get_model_index(settings.baseline_model_name)]),
      settings.resampling_settings);
  Json row = make_summary_row(settings.compared_model_name, summary);
  row.set_member("against", Json::make_string(settings.baseline_model_name));
  row.set_member("p", make_metric_object(summary, [](ConfidenceInterval estimate) {
                   return Json::make_number(estimate.p_value);
                 }));
  return row;
}

/// Describes the scoring decisions that the paper leaves unspecified. The texts are stored in the
/// "choices" member of the score report, so they must not change.
Json describe_methodology(const ResamplingSettings& resampling_settings) {
  return Json::make_object(
      {{"matching", Json::make_string(
                        "one to one, greedily by descending IoU; a tie goes to the earlier cuts")},
       {"missing_or_failed", Json::make_string("scores zero, and loses before a judge")},
       {"bad_cuts", Json::make_string("count, and match nothing")},
       {"duplicates", Json::make_string("the first that did not fail counts")},
       {"order", Json::make_string(
                     "share of pairs of matched, overlapping cuts that are in the same order")},
       {"human", Json::make_string("each editor against each other editor")},
       {"random",
        Json::make_string("20 draws of a random reference's cut lengths, at random places")},
       {"f1_avg", Json::make_string("F1 of overlapping duration")},
       {"intervals", Json::make_string("95% percentile bootstrap over videos")},
       {"resamples", Json::make_integer(resampling_settings.resample_count)},
       {"seed", Json::make_integer(resampling_settings.seed)}});
}

}  // namespace

Json compute_score_report(const EvaluationSet& evaluation_set, const ScoreSettings& settings) {
  const std::vector<EvaluationSet::ModelPredictions>& model_predictions =
      evaluation_set.get_models();
  const std::size_t human_baseline_index = model_predictions.size();
  const std::size_t random_baseline_index = human_baseline_index + 1;
  std::vector<CaseMetrics> metrics(random_baseline_index + 1);
  std::vector<MetricSummary> summaries(metrics.size());
  MEDIT_INFO(eval, "scoring {} models and 2 baselines with {} bootstrap resamples, seed {}",
             model_predictions.size(), settings.resampling_settings.resample_count,
             settings.resampling_settings.seed);
  run_jobs_in_parallel(metrics.size(), get_core_count(), [&](std::size_t row_index) {
    if (row_index == human_baseline_index) {
      metrics[row_index] = score_human_baseline(evaluation_set);
    } else if (row_index == random_baseline_index) {
      metrics[row_index] = score_random_baseline(evaluation_set, settings.resampling_settings.seed);
    } else {
      metrics[row_index] = score_model(evaluation_set, model_predictions[row_index]);
    }
    summaries[row_index] =
        summarize_metrics(evaluation_set, metrics[row_index], settings.resampling_settings);
  });

  const CaseDifficulties difficulties{evaluation_set, settings.label_records};
  std::vector<Json> model_rows;
  for (std::size_t row_index = 0; row_index < model_predictions.size(); ++row_index) {
    Json& model_row = model_rows.emplace_back(
        make_summary_row(model_predictions[row_index].name, summaries[row_index]));
    model_row.add_missing_members(count_prediction_statuses(model_predictions[row_index]));
    model_row.set_member("difficulty", difficulties.compute_breakdown({&metrics[row_index], 1}));
    if (settings.judgments)
      model_row.set_member("preference", compute_preference_stats(
                                             evaluation_set, model_predictions[row_index],
                                             *settings.judgments, settings.resampling_settings));
    if (settings.include_per_case_scores)
      model_row.set_member("per_case", make_case_rows(evaluation_set, model_predictions[row_index],
                                                      metrics[row_index], difficulties));
  }

  const CrossF1 cross_f1 = compute_cross_f1(evaluation_set);
  Json score_report =
      Json::make_object({{"format_version", Json::make_integer(kFormatVersion)},
                         {"videos", Json::make_count(evaluation_set.get_video_count())},
                         {"cases", Json::make_count(evaluation_set.get_cases().size())}});
  if (model_rows.size() == 1)
    score_report.add_missing_members(
        model_rows[0].copy_without_members({"per_case", "difficulty"}));
  score_report.add_missing_members(Json::make_object(
      {{"models", Json::make_array(model_rows)},
       {"human", make_summary_row("Human", summaries[human_baseline_index])},
       {"random", make_summary_row("Random", summaries[random_baseline_index])},
       {"cross_annotator_f1", to_json(cross_f1.cross_annotator)},
       {"cross_message_f1", to_json(cross_f1.cross_message)},
       {"difficulty",
        difficulties.compute_breakdown(std::span{metrics}.first(human_baseline_index))},
       {"model_labelled_cases", Json::make_count(difficulties.model_labelled_count)},
       {"choices", describe_methodology(settings.resampling_settings)}}));
  if (!settings.compared_model_name.empty())
    score_report.set_member("comparison", compare_models(evaluation_set, metrics, settings));
  return score_report;
}

}  // namespace medit
