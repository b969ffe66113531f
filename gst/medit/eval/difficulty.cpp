#include "medit/eval/difficulty.h"

#include <glib.h>

#include <cmath>

#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Copies each label that `difficulty_labels` lacks from `fallback_labels`. Returns whether
/// `difficulty_labels` changed.
bool merge_missing_labels(DifficultyLabels& difficulty_labels,
                          const DifficultyLabels& fallback_labels) {
  const DifficultyLabels original_labels = difficulty_labels;
  for (std::size_t i = 0; i < difficulty_labels.size(); ++i) {
    if (!difficulty_labels[i]) difficulty_labels[i] = fallback_labels[i];
  }
  return difficulty_labels != original_labels;
}

Json compute_label_breakdown(const std::vector<double>& label_values,
                             const std::vector<double>& iou_scores) {
  std::map<long, std::vector<double>> scores_by_level;
  for (std::size_t i = 0; i < label_values.size(); ++i)
    scores_by_level[std::lround(label_values[i])].push_back(iou_scores[i]);
  std::vector<Json> level_rows;
  for (const auto& [level, level_scores] : scores_by_level) {
    MeanAccumulator mean;
    for (const double score : level_scores) mean.add_value(score);
    level_rows.push_back(
        Json::make_object({{"level", Json::make_integer(level)},
                           {"count", Json::make_count(level_scores.size())},
                           {"mIoU", to_json(mean.get_mean())},
                           {"standard_error", to_json(compute_standard_error(level_scores))}}));
  }
  const auto correlation = compute_pearson_correlation(label_values, iou_scores);
  return Json::make_object(
      {{"levels", Json::make_array(level_rows)},
       {"r", correlation ? Json::make_number(correlation->coefficient) : Json::make_null()},
       {"p", correlation ? Json::make_number(correlation->p_value) : Json::make_null()}});
}

}  // namespace

DifficultyLabels parse_difficulty(const Json& columns) {
  DifficultyLabels difficulty_labels;
  for (std::size_t i = 0; i < difficulty_labels.size(); ++i) {
    const std::string label_text = columns.get_identifier(kDifficultyLabelNames[i]);
    if (label_text.empty()) continue;
    if (regex_search_icase(R"(^([1-4](\.\d+)?|5(\.0+)?)$)", label_text).empty())
      throw Error{ErrorCode::invalid_data, "\"{}\" must be from 1 to 5, not {}",
                  kDifficultyLabelNames[i], quote_text(label_text)};
    difficulty_labels[i] = g_ascii_strtod(label_text.c_str(), nullptr);
  }
  return difficulty_labels;
}

DifficultyLabels get_case_difficulty(const DatasetCase& dataset_case) {
  DifficultyLabels difficulty_labels;
  for (const Row* row : dataset_case.rows)
    merge_missing_labels(difficulty_labels, with_error_context(row->get_location(), [&] {
                           return parse_difficulty(row->columns);
                         }));
  return difficulty_labels;
}

CaseDifficulties::CaseDifficulties(const EvaluationSet& evaluation_set,
                                   const std::vector<Record>& label_records) {
  std::map<std::pair<std::string, std::string>, const Record*> records_by_case;
  for (const Record& record : label_records) {
    if (!record.error_message.empty())
      throw Error{ErrorCode::invalid_data, "{}", record.error_message};
    with_error_context(record.location, [&] {
      if (const std::string model_name = record.value.get_identifier("model");
          model_name != label_records[0].value.get_identifier("model"))
        throw Error{ErrorCode::invalid_data,
                    "labels from multiple models, {} and {}; use one file per model",
                    quote_text(label_records[0].value.get_identifier("model")),
                    quote_text(model_name)};
      if (!record.value.find("error"))
        records_by_case.try_emplace({record.value.get_identifier("video_id"),
                                     make_message_key(record.value.get_identifier("message"))},
                                    &record);
    });
  }
  for (const EvaluationSet::EvaluationCase& evaluation_case : evaluation_set.get_cases()) {
    DifficultyLabels& difficulty_labels =
        labels_by_case.emplace_back(get_case_difficulty(evaluation_case.dataset_case));
    const auto entry =
        records_by_case.find({evaluation_case.dataset_case.video_id,
                              make_message_key(evaluation_case.dataset_case.message)});
    if (entry == records_by_case.end()) continue;
    const Record& record = *entry->second;
    const bool is_used = merge_missing_labels(
        difficulty_labels,
        with_error_context(record.location, [&] { return parse_difficulty(record.value); }));
    model_labelled_count += is_used && record.value.find("model_labelled") ? 1 : 0;
  }
}

Json CaseDifficulties::compute_breakdown(std::span<const CaseMetrics> model_metrics) const {
  Json breakdown = Json::make_object({});
  for (std::size_t label_index = 0; label_index < kDifficultyLabelNames.size(); ++label_index) {
    std::vector<double> label_values;
    std::vector<double> iou_scores;
    // All models are scored on the same cases, so each case is one sample: its mean over the
    // models.
    for (std::size_t case_index = 0; case_index < labels_by_case.size() && !model_metrics.empty();
         ++case_index) {
      const auto label = labels_by_case[case_index][label_index];
      if (!label) continue;
      MeanAccumulator mean_iou;
      for (const CaseMetrics& metrics : model_metrics)
        mean_iou.add_value(metrics[case_index][kMeanIouIndex]);
      label_values.push_back(*label);
      iou_scores.push_back(mean_iou.get_mean().value_or(0));
    }
    if (!label_values.empty())
      breakdown.set_member(kDifficultyLabelNames[label_index],
                           compute_label_breakdown(label_values, iou_scores));
  }
  return breakdown;
}

}  // namespace medit
