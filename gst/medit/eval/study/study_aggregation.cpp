#include <algorithm>
#include <format>
#include <set>

#include "medit/eval/study/study.h"
#include "medit/util/error.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr std::array kChoiceKeys{"first_choice", "final_choice"};
constexpr std::size_t kQuestionCount = kChoiceKeys.size() + kAspectNames.size();

/// The (reference, prediction) results for each question: 1 or 0 for a choice, and 1 to 5 for a
/// score.
using Evaluation = std::array<std::pair<double, double>, kQuestionCount>;

Json read_study_file(const std::string& path) {
  const std::string text = read_cut_list_text(path);
  return with_error_context(path, [&] {
    Json document = Json::parse(text);
    check_format_version(document);
    return document;
  });
}

/// Parses the `response` to one pair. Returns nullopt if a choice or a score is missing.
std::optional<Evaluation> parse_evaluation(const Json& response, const std::string& reference_token,
                                           const std::string& prediction_token) {
  Evaluation evaluation;
  auto* next_result = evaluation.begin();
  for (const char* choice_key : kChoiceKeys) {
    const std::string token = response.get_identifier(choice_key);
    if (token.empty()) return {};
    if (token != reference_token && token != prediction_token)
      throw Error{ErrorCode::invalid_data, "\"{}\" is {}, which is not a clip of its pair",
                  choice_key, quote_text(token)};
    *next_result++ = {token == reference_token ? 1 : 0, token == prediction_token ? 1 : 0};
  }
  for (const char* aspect_name : kAspectNames) {
    const auto reference_score =
        response.find_nested_member(std::format("scores/{}/{}", reference_token, aspect_name));
    const auto prediction_score =
        response.find_nested_member(std::format("scores/{}/{}", prediction_token, aspect_name));
    if (!reference_score || !prediction_score) return {};
    *next_result = {reference_score->get_number(), prediction_score->get_number()};
    if (std::min(next_result->first, next_result->second) < 1 ||
        std::max(next_result->first, next_result->second) > 5)
      throw Error{ErrorCode::invalid_data, "scores for \"{}\" must be from 1 to 5, not {} and {}",
                  aspect_name, format_number(next_result->first),
                  format_number(next_result->second)};
    ++next_result;
  }
  return evaluation;
}

class StudyAggregator {
 public:
  explicit StudyAggregator(const Json& key_json)
      : key_json_{key_json},
        pairs_{key_json.at("pairs").get_elements()},
        evaluations_(pairs_.size()) {}

  /// Adds the responses in `export_json`, and returns the number of incomplete ones. If an
  /// evaluator has several responses to a pair, the one with the latest export time is used.
  std::size_t add_responses(const Json& export_json) {
    if (export_json.get_identifier("study") != key_json_.get_identifier("study"))
      throw Error{ErrorCode::invalid_data, "study ID {} does not match the key's study ID {}",
                  quote_text(export_json.get_identifier("study")),
                  quote_text(key_json_.get_identifier("study"))};
    const std::string evaluator_name = to_lowercase(export_json.get_identifier("evaluator"));
    const std::string export_time = export_json.get_identifier("exported");
    std::size_t incomplete_count = 0;
    for (const Json& response : export_json.at("answers").get_elements()) {
      const std::string left_token = response.get_identifier("left");
      const auto pair = std::ranges::find_if(pairs_, [&](const Json& candidate) {
        return candidate.get_identifier("model") == left_token ||
               candidate.get_identifier("editor") == left_token;
      });
      if (pair == pairs_.end())
        throw Error{ErrorCode::invalid_data, "the key has no clip with token {}",
                    quote_text(left_token)};
      const auto evaluation =
          parse_evaluation(response, pair->get_identifier("editor"), pair->get_identifier("model"));
      incomplete_count += evaluation ? 0 : 1;
      if (!evaluation) continue;
      auto& latest_entry = evaluations_[pair - pairs_.begin()][evaluator_name];
      if (export_time >= latest_entry.first) latest_entry = {export_time, *evaluation};
    }
    return incomplete_count;
  }

  [[nodiscard]] Json compute_results(const ResamplingSettings& resampling_settings) const {
    std::set<std::string> evaluator_names;
    std::size_t evaluation_count = 0;
    for (const auto& pair_evaluations : evaluations_) {
      evaluation_count += pair_evaluations.size();
      for (const auto& [evaluator_name, evaluation] : pair_evaluations)
        evaluator_names.insert(evaluator_name);
    }
    if (evaluation_count == 0)
      throw Error{ErrorCode::invalid_data, "no pair has a complete response"};
    Json question_results = Json::make_object({});
    for (std::size_t i = 0; i < kQuestionCount; ++i)
      question_results.set_member(
          i < kChoiceKeys.size() ? kChoiceKeys[i] : kAspectNames[i - kChoiceKeys.size()],
          compute_question_results(i, resampling_settings));
    return Json::make_object(
        {{"model", key_json_.at("model")},
         {"pairs", Json::make_integer(std::ranges::count_if(
                       evaluations_,
                       [](const auto& pair_evaluations) { return !pair_evaluations.empty(); }))},
         {"evaluators", Json::make_count(evaluator_names.size())},
         {"evaluations", Json::make_count(evaluation_count)},
         {"questions", question_results}});
  }

 private:
  [[nodiscard]] Json compute_question_results(std::size_t question_index,
                                              const ResamplingSettings& resampling_settings) const {
    std::map<std::string, std::size_t> video_indices;
    std::vector<std::vector<MeanAccumulator>> video_means;
    std::vector<MeanAccumulator> pair_votes;
    for (std::size_t pair_index = 0; pair_index < pairs_.size(); ++pair_index) {
      if (evaluations_[pair_index].empty()) continue;
      const auto [entry, is_new] = video_indices.try_emplace(
          pairs_[pair_index].get_identifier("video_id"), video_means.size());
      std::vector<MeanAccumulator>& means =
          is_new ? video_means.emplace_back(3) : video_means[entry->second];
      pair_votes.emplace_back();
      for (const auto& [evaluator_name, timestamped_evaluation] : evaluations_[pair_index]) {
        const auto [reference_score, prediction_score] =
            timestamped_evaluation.second[question_index];
        means[0].add_value(reference_score);
        means[1].add_value(prediction_score);
        means[2].add_value(reference_score - prediction_score);
        pair_votes.back().add_value(reference_score);
      }
    }
    const auto estimates = bootstrap_means(video_means, resampling_settings);
    Json row = Json::make_object({{"editor", to_json(estimates[0])},
                                  {"model", to_json(estimates[1])},
                                  {"gap", to_json(estimates[2])}});
    if (question_index >= kChoiceKeys.size()) return row;
    const Agreement agreement = compute_agreement(pair_votes);
    row.add_missing_members(Json::make_object(
        {{"agreement", to_json(agreement.observed_ratio)}, {"kappa", to_json(agreement.kappa)}}));
    return row;
  }

  Json key_json_;
  std::vector<Json> pairs_;
  /// The (export time, evaluation) entries, indexed by pair and then by evaluator.
  std::vector<std::map<std::string, std::pair<std::string, Evaluation>>> evaluations_;
};

}  // namespace

Json aggregate_study(const std::string& key_path, const std::vector<std::string>& response_paths,
                     const ResamplingSettings& resampling_settings,
                     const std::function<void(std::string_view)>& on_warning) {
  const Json key_json = read_study_file(key_path);
  StudyAggregator aggregator =
      with_error_context(key_path, [&] { return StudyAggregator{key_json}; });
  std::map<std::string, std::string> paths_by_evaluator;
  for (const std::string& path : response_paths) {
    const Json export_json = read_study_file(path);
    const std::size_t incomplete_count =
        with_error_context(path, [&] { return aggregator.add_responses(export_json); });
    if (incomplete_count > 0)
      on_warning(std::format("{}: skipped {} with incomplete responses", path,
                             format_count(incomplete_count, "pair")));
    if (const auto [entry, is_new] = paths_by_evaluator.try_emplace(
            to_lowercase(export_json.get_identifier("evaluator")), path);
        !is_new)
      on_warning(std::format("{}: {} has the same evaluator; using the latest export for each pair",
                             path, entry->second));
  }
  return aggregator.compute_results(resampling_settings);
}

}  // namespace medit
