#include "medit/eval/preference.h"

#include <format>

#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Serializes the unresolved times of `row`, so that the result does not depend on whether the
/// video is available.
std::string serialize_row_cuts(const Row& row) {
  std::string serialized_cuts;
  for (const Cut& cut : row.cut_list.cuts)
    serialized_cuts +=
        std::format("{}-{} ", serialize_time_spec(cut.start), serialize_time_spec(cut.end));
  return serialized_cuts;
}

}  // namespace

Json PairwiseComparison::get_key_columns() const {
  return Json::make_object(
      {{"video_id", Json::make_string(evaluation_case->dataset_case.video_id)},
       {"message", Json::make_string(evaluation_case->dataset_case.message)},
       {"model", Json::make_string(*model_name)},
       {"annotator_index",
        reference->row->columns.find("annotator_index").value_or(Json::make_null())},
       {"edits",
        Json::make_string(compute_digest(std::format("{}/{}", serialize_row_cuts(*prediction->row),
                                                     serialize_row_cuts(*reference->row)),
                                         12))},
       {"first", Json::make_string(is_model_first ? "model" : "editor")}});
}

std::vector<PairwiseComparison> make_pairwise_comparisons(
    const EvaluationSet& evaluation_set, const EvaluationSet::ModelPredictions& model) {
  std::vector<PairwiseComparison> comparisons;
  for (std::size_t case_index = 0; case_index < evaluation_set.get_cases().size(); ++case_index) {
    const EvaluationSet::EvaluationCase& evaluation_case = evaluation_set.get_cases()[case_index];
    const ResolvedRow& prediction = model.predictions[case_index];
    if (prediction.resolved_cuts.ranges.empty()) continue;
    for (const ResolvedRow& reference : evaluation_case.references) {
      for (const bool is_model_first : {true, false})
        comparisons.push_back(
            {&evaluation_case, &model.name, &prediction, &reference, is_model_first});
    }
  }
  return comparisons;
}

Judgments::Judgments(const std::vector<Json>& judgment_rows, std::string judge_name)
    : judge_name_{std::move(judge_name)} {
  const bool has_judge_filter = !judge_name_.empty();
  for (const Json& row : judgment_rows) {
    const std::string row_judge_name = row.get_identifier("judge");
    if (row_judge_name.empty())
      throw Error{ErrorCode::invalid_data,
                  R"(a row has no "judge" column; expected the output of medit judge)"};
    if (judge_name_.empty()) judge_name_ = row_judge_name;
    if (row_judge_name != judge_name_ && !has_judge_filter)
      throw Error{ErrorCode::invalid_data,
                  "judgments from multiple judges, {} and {}; use one file per judge",
                  quote_text(judge_name_), quote_text(row_judge_name)};
    if (row_judge_name == judge_name_ && row.find("forfeit"))
      forfeit_keys_.insert(row.get_identifiers(PairwiseComparison::kKeyColumnNames));
    if (row_judge_name == judge_name_ && row.find("winner"))
      outcomes_.emplace(row.get_identifiers(PairwiseComparison::kKeyColumnNames),
                        row.get_identifier("winner") == "model");
  }
}

bool Judgments::is_forfeit(const PairwiseComparison& comparison) const {
  return forfeit_keys_.contains(
      comparison.get_key_columns().get_identifiers(PairwiseComparison::kKeyColumnNames));
}

std::optional<bool> Judgments::find_outcome(const PairwiseComparison& comparison) const {
  const auto entry = outcomes_.find(
      comparison.get_key_columns().get_identifiers(PairwiseComparison::kKeyColumnNames));
  return entry == outcomes_.end() ? std::nullopt : std::optional{entry->second};
}

Json compute_preference_stats(const EvaluationSet& evaluation_set,
                              const EvaluationSet::ModelPredictions& model,
                              const Judgments& judgments,
                              const ResamplingSettings& resampling_settings) {
  std::vector<PairwiseComparison> comparisons = make_pairwise_comparisons(evaluation_set, model);
  std::set<const EvaluationSet::EvaluationCase*> forfeited_cases;
  for (const PairwiseComparison& comparison : comparisons) {
    if (judgments.is_forfeit(comparison)) forfeited_cases.insert(comparison.evaluation_case);
  }
  std::erase_if(comparisons, [&](const PairwiseComparison& comparison) {
    return forfeited_cases.contains(comparison.evaluation_case);
  });
  std::vector<MeanAccumulator> case_win_rates(evaluation_set.get_cases().size());
  MeanAccumulator order_agreement;
  MeanAccumulator first_position_rate;
  // A pair counts only if both orders were judged. Otherwise position bias would skew the win rate.
  for (std::size_t i = 0; i < comparisons.size(); i += 2) {
    const auto outcome_when_first = judgments.find_outcome(comparisons[i]);
    const auto outcome_when_second = judgments.find_outcome(comparisons[i + 1]);
    if (!outcome_when_first || !outcome_when_second) continue;
    case_win_rates[comparisons[i].evaluation_case - evaluation_set.get_cases().data()].add_value(
        ((*outcome_when_first ? 1 : 0) + (*outcome_when_second ? 1 : 0)) / 2.0);
    order_agreement.add_value(*outcome_when_first == *outcome_when_second ? 1 : 0);
    first_position_rate.add_value(((*outcome_when_first ? 1 : 0) + (*outcome_when_second ? 0 : 1)) /
                                  2.0);
  }
  if (order_agreement.sample_count == 0) return Json::make_null();

  std::size_t forfeit_count = 0;
  std::vector video_means(evaluation_set.get_video_count(), std::vector<MeanAccumulator>(1));
  for (std::size_t case_index = 0; case_index < case_win_rates.size(); ++case_index) {
    const bool is_forfeit = model.predictions[case_index].resolved_cuts.ranges.empty() ||
                            forfeited_cases.contains(&evaluation_set.get_cases()[case_index]);
    forfeit_count += is_forfeit ? 1 : 0;
    video_means[evaluation_set.get_cases()[case_index].video_index][0].add_value(
        is_forfeit ? 0 : case_win_rates[case_index].get_mean());
  }
  const Json win_rate = to_json(bootstrap_means(video_means, resampling_settings)[0]);
  const auto judged_pair_count = static_cast<std::size_t>(order_agreement.sample_count);
  return Json::make_object(
      {{"win_rate", win_rate.at("value")},
       {"interval", win_rate.at("interval")},
       {"order_agreement", to_json(order_agreement.get_mean())},
       {"first_position_rate", to_json(first_position_rate.get_mean())},
       {"position_bias",
        Json::make_number(2 * first_position_rate.sum / first_position_rate.sample_count - 1)},
       {"pairs", Json::make_count(judged_pair_count)},
       {"unjudged_pairs", Json::make_count(comparisons.size() / 2 - judged_pair_count)},
       {"forfeited_cases", Json::make_count(forfeit_count)},
       {"judge", Json::make_string(judgments.get_judge_name())}});
}

}  // namespace medit
