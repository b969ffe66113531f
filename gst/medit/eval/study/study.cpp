#include "medit/eval/study/study.h"

#include <glib.h>

#include <algorithm>
#include <random>

#include "medit/util/error.h"
#include "medit/util/log.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

std::string generate_random_token() {
  g_autofree gchar* uuid = g_uuid_string_random();
  return compute_digest(uuid, 16);
}

}  // namespace

Study::Study(const EvaluationSet& evaluation_set,
             const EvaluationSet::ModelPredictions& model_predictions, std::size_t max_case_count,
             int seed)
    : study_id_{generate_random_token()}, model_name_{model_predictions.name} {
  std::mt19937_64 rng{static_cast<std::uint64_t>(seed)};
  for (std::size_t case_index = 0; case_index < evaluation_set.get_cases().size(); ++case_index) {
    const std::vector<ResolvedRow>& references = evaluation_set.get_cases()[case_index].references;
    if (!model_predictions.predictions[case_index].has_cut_before(
            evaluation_set.get_cases()[case_index].video_duration))
      continue;
    pairs_.push_back({{generate_random_token(), model_predictions.predictions[case_index].row},
                      {generate_random_token(), references[rng() % references.size()].row}});
  }
  if (pairs_.empty())
    throw Error{ErrorCode::invalid_data, "model {} has no valid prediction for any case",
                quote_text(model_name_)};
  MEDIT_INFO(eval, "model {}: sampling at most {} of {} eligible cases, seed {}",
             quote_text(model_name_), max_case_count, pairs_.size(), seed);
  while (pairs_.size() > max_case_count)
    pairs_.erase(pairs_.begin() + static_cast<std::ptrdiff_t>(rng() % pairs_.size()));
}

std::vector<Study::Clip> Study::get_clips() const {
  std::vector<Clip> sorted_clips;
  for (const ClipPair& pair : pairs_)
    sorted_clips.insert(sorted_clips.end(), {pair.prediction, pair.reference});
  std::ranges::sort(sorted_clips, {}, &Clip::token);
  return sorted_clips;
}

Json Study::make_site_data() const {
  std::vector<Json> pair_objects;
  for (const auto& [prediction, reference] : pairs_) {
    const auto [first_token, second_token] = std::minmax(prediction.token, reference.token);
    pair_objects.push_back(
        Json::make_object({{"message", Json::make_string(reference.row->message)},
                           {"clips", Json::make_string_array({first_token, second_token})}}));
  }
  return Json::make_object(
      {{"study", Json::make_string(study_id_)},
       {"aspects", Json::make_string_array({kAspectNames.begin(), kAspectNames.end()})},
       {"pairs", Json::make_array(pair_objects)}});
}

Json Study::make_key() const {
  std::vector<Json> pair_objects;
  pair_objects.reserve(pairs_.size());
  for (const auto& [prediction, reference] : pairs_) {
    pair_objects.push_back(Json::make_object(
        {{"video_id", Json::make_string(reference.row->video_id)},
         {"message", Json::make_string(reference.row->message)},
         {"annotator_index",
          reference.row->columns.find("annotator_index").value_or(Json::make_null())},
         {"model", Json::make_string(prediction.token)},
         {"editor", Json::make_string(reference.token)}}));
  }
  return Json::make_object({{"format_version", Json::make_integer(kFormatVersion)},
                            {"study", Json::make_string(study_id_)},
                            {"model", Json::make_string(model_name_)},
                            {"pairs", Json::make_array(pair_objects)}});
}

}  // namespace medit
