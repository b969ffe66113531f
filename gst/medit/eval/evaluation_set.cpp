#include "medit/eval/evaluation_set.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <utility>

#include "medit/util/error.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Resolves the cuts of `row`. For a reference, invalid cuts are reported in `warnings` and are not
/// scored. For a prediction, `warnings` is null and invalid cuts count as unmatched cuts.
ResolvedRow resolve_row(const Row& row, const VideoInfoLookup& find_video_info,
                        std::vector<std::string>* warnings) {
  const auto video_info = find_video_info(row.video_id);
  ResolvedCuts resolved_cuts = resolve_cuts(row.cut_list, video_info);
  if (warnings)
    std::ranges::move(std::exchange(resolved_cuts.error_messages, {}),
                      std::back_inserter(*warnings));
  const auto is_past_video_end = [&](TimeRange range) {
    return video_info && range.start >= video_info->get_duration();
  };
  if (warnings && std::ranges::any_of(resolved_cuts.ranges, is_past_video_end))
    warnings->push_back(row.get_location() +
                        ": a cut starts past the end of its video; scoring it unclamped");
  const auto timecode_rate = row.cut_list.timecode_rate || !video_info ? row.cut_list.timecode_rate
                                                                       : video_info->frame_rate;
  return {&row,
          resolved_cuts,
          {resolved_cuts.ranges, resolved_cuts.error_messages.size(), timecode_rate}};
}

}  // namespace

EvaluationSet::EvaluationSet(const Dataset& references, const std::vector<Dataset>& predictions,
                             const VideoInfoLookup& find_video_info) {
  add_cases(references, find_video_info);
  if (cases_.empty())
    throw Error{ErrorCode::invalid_data, "{}: no valid reference ({})", references.name,
                errors_.at(0)};
  for (const Dataset& dataset : predictions) add_predictions(dataset, find_video_info);
  MEDIT_INFO(eval, "{}: {} of {}, predictions of {}", references.name,
             format_count(cases_.size(), "case"), format_count(get_video_count(), "video"),
             format_count(models_.size(), "model"));
}

void EvaluationSet::add_reference(ResolvedRow reference, EvaluationCase& evaluation_case) {
  const Row& row = *reference.row;
  if (reference.resolved_cuts.ranges.empty()) {
    errors_.push_back(row.get_location() + ": the reference has no valid cuts");
    return;
  }
  const auto has_same_annotator = [&](const ResolvedRow& other_reference) {
    return other_reference.row->annotator == row.annotator;
  };
  if (!row.annotator.empty() &&
      std::ranges::any_of(evaluation_case.references, has_same_annotator)) {
    warnings_.push_back(
        std::format("{}: annotator {} has multiple references for this case; all are scored",
                    row.get_location(), quote_text(row.annotator)));
  }
  for (const TimeRange& range : reference.resolved_cuts.ranges)
    evaluation_case.video_duration = std::max(evaluation_case.video_duration, range.end);
  evaluation_case.references.push_back(std::move(reference));
}

void EvaluationSet::add_cases(const Dataset& references, const VideoInfoLookup& find_video_info) {
  std::vector<const Row*> rows;
  std::map<std::string, Time> max_end_times;
  for (const Row& row : references.rows)
    row.error_message.empty() ? rows.push_back(&row) : errors_.push_back(row.error_message);
  for (DatasetCase& dataset_case : group_rows_by_case(rows)) {
    EvaluationCase evaluation_case{.dataset_case = std::move(dataset_case)};
    for (const Row* row : evaluation_case.dataset_case.rows)
      add_reference(resolve_row(*row, find_video_info, &warnings_), evaluation_case);
    max_end_times[evaluation_case.dataset_case.video_id] = std::max(
        max_end_times[evaluation_case.dataset_case.video_id], evaluation_case.video_duration);
    if (evaluation_case.references.empty()) continue;
    if (!cases_.empty())
      evaluation_case.video_index =
          cases_.back().video_index +
          (cases_.back().dataset_case.video_id == evaluation_case.dataset_case.video_id ? 0 : 1);
    case_indices_[{evaluation_case.dataset_case.video_id,
                   make_message_key(evaluation_case.dataset_case.message)}] = cases_.size();
    cases_.push_back(std::move(evaluation_case));
  }
  for (EvaluationCase& evaluation_case : cases_) {
    const auto video_info = find_video_info(evaluation_case.dataset_case.video_id);
    evaluation_case.video_duration = video_info
                                         ? video_info->get_duration()
                                         : max_end_times[evaluation_case.dataset_case.video_id];
    if (!video_info) {
      MEDIT_DEBUG(eval,
                  "{}: video unavailable; using the last reference end time {} as its duration",
                  evaluation_case.dataset_case.get_display_name(),
                  format_time(evaluation_case.video_duration));
    }
  }
}

EvaluationSet::ModelPredictions& EvaluationSet::get_or_add_model(const std::string& model_name) {
  const auto model = std::ranges::find(models_, model_name, &ModelPredictions::name);
  return model != models_.end() ? *model
                                : models_.emplace_back(ModelPredictions{
                                      model_name, std::vector<ResolvedRow>(cases_.size())});
}

/// Returns the base name of `path` without its extension, or `path` itself if another file or
/// directory already has that name.
std::string EvaluationSet::get_default_model_name(const std::string& path) {
  const auto normalized_path =
      (std::filesystem::absolute(path) / "").lexically_normal().parent_path();
  const std::string base_name = regex_replace_icase(
      normalized_path.filename().native(), R"(\.(jsonl?|ndjson|parquet|otio|edl|csv)$)", "");
  return paths_by_model_name_.try_emplace(base_name, path).first->second == path ? base_name : path;
}

void EvaluationSet::add_predictions(const Dataset& predictions,
                                    const VideoInfoLookup& find_video_info) {
  const auto first_row_with_model = std::ranges::find_if(
      predictions.rows, [](const Row& row) { return !row.model_name.empty(); });
  const auto get_model_name = [&](const Row& row) -> std::string {
    // An unparsable row has no model name, so it is attributed to the first model in its data set.
    if (row.video_id.empty() && first_row_with_model != predictions.rows.end())
      return first_row_with_model->model_name;
    if (!row.model_name.empty()) return row.model_name;
    return get_default_model_name(row.relative_path.empty() ? row.file_path : predictions.name);
  };
  for (const Row& row : predictions.rows) {
    ModelPredictions& model = get_or_add_model(get_model_name(row));
    const auto case_entry = case_indices_.find({row.video_id, make_message_key(row.message)});
    if (case_entry == case_indices_.end()) {
      ++model.unmatched_count;
      warnings_.push_back(
          row.video_id.empty()
              ? row.error_message
              : std::format("{}: no reference matches {}", row.get_location(),
                            DatasetCase{row.video_id, row.message}.get_display_name()));
      continue;
    }
    ResolvedRow& prediction = model.predictions[case_entry->second];
    if (prediction.row && !prediction.has_error()) {
      ++model.duplicate_count;
      warnings_.push_back(std::format("{}: duplicate prediction ignored; scoring {}",
                                      row.get_location(), prediction.row->get_location()));
      continue;
    }
    prediction = resolve_row(row, find_video_info, nullptr);
    if (prediction.has_error()) warnings_.push_back(row.error_message);
  }
}

std::size_t EvaluationSet::get_model_index(const std::string& model_name) const {
  const auto model = std::ranges::find(models_, model_name, &ModelPredictions::name);
  if (model == models_.end())
    throw Error{ErrorCode::invalid_argument, "no predictions for model {}", quote_text(model_name)};
  return model - models_.begin();
}

}  // namespace medit
