#include "medit/train/distillation.h"

#include <algorithm>
#include <cmath>

#include "medit/tasks/predict.h"
#include "medit/util/file_lock.h"
#include "medit/util/log.h"
#include "medit/util/records/journal.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr const char* kTrainFileName = "train.jsonl";
constexpr const char* kValidationFileName = "validation.jsonl";

}  // namespace

std::vector<DatasetCase> collect_generated_cases(const std::vector<Json>& response_rows,
                                                 const VideoFiles& videos,
                                                 const std::string& teacher_name) {
  std::vector<DatasetCase> cases;
  for (const Json& row : response_rows) {
    const std::string video_id = row.get_identifier("video_id");
    if (row.get_identifier("model") != teacher_name || !videos.contains(video_id)) continue;
    for (const Json& message : get_json_array(row, "messages")) {
      if (!trim_whitespace(message.get_string()).empty())
        cases.push_back({video_id, std::string{trim_whitespace(message.get_string())}});
    }
  }
  return cases;
}

std::vector<Json> select_teacher_edits(const std::vector<DatasetCase>& cases,
                                       std::vector<Json> response_rows,
                                       const std::string& teacher_name) {
  std::set<std::vector<std::string>> case_keys;
  for (const DatasetCase& dataset_case : cases)
    case_keys.insert({dataset_case.video_id, dataset_case.message, teacher_name});
  std::erase_if(response_rows, [&](const Json& row) {
    return !case_keys.contains(row.get_identifiers(kPredictionKeyColumns));
  });
  return response_rows;
}

std::set<std::string> collect_video_ids(const Dataset& dataset) {
  std::set<std::string> video_ids;
  for (const Row& row : dataset.rows) {
    // A file name identifies the video only if the data set is a directory.
    if (row.video_id.empty()) throw Error{ErrorCode::invalid_data, "{}", row.error_message};
    if (row.relative_path.empty() && !row.columns.find("video_id"))
      throw Error{ErrorCode::invalid_data, "{}: \"video_id\" is missing", row.get_location()};
    video_ids.insert(row.video_id);
  }
  return video_ids;
}

void check_distillation_directory(const std::filesystem::path& output_directory,
                                  const std::string& teacher_name) {
  for (const auto& path :
       {output_directory / kTrainFileName, output_directory / kValidationFileName}) {
    std::error_code ignored_error;
    if (!std::filesystem::exists(path, ignored_error)) continue;
    const auto is_teacher_edit = [&](const Record& record) {
      return record.error_message.empty() &&
             get_json_string(record.value, "teacher") == teacher_name;
    };
    if (!std::ranges::all_of(read_records(path), is_teacher_edit))
      throw Error{ErrorCode::write_failed,
                  "{}: the file contains rows that are not edits by teacher {}; specify a "
                  "different --output directory",
                  path.native(), quote_text(teacher_name)};
  }
}

void DistilledDataset::add_prediction(const Json& prediction_row, const EditFilter& filter) {
  // The row has no "model" column, which would make it a prediction instead of a reference.
  Json row = Json::make_object({{"format_version", Json::make_integer(kFormatVersion)},
                                {"video_id", prediction_row.at("video_id")},
                                {"message", prediction_row.at("message")},
                                {"model_labelled", Json::make_boolean(true)},
                                {"teacher", prediction_row.at("model")},
                                {"segments", prediction_row.at("segments")}});
  const auto reject_row = [&](const std::vector<std::string>& reasons) {
    row.set_member("reasons", Json::make_string_array(reasons));
    rejected_rows.push_back(row);
  };
  if (prediction_row.find("error")) {
    reject_row({prediction_row.get_identifier("error")});
    return;
  }
  for (const Json& fixup : get_json_array(prediction_row, "repairs")) {
    if (fixup.get_string() == kUnclosedBracketFixup) {
      reject_row({"the response is truncated"});
      return;
    }
  }
  const CutList cut_list = parse_cut_list_document(prediction_row, "the edit");
  const Time video_duration = from_seconds(prediction_row.at("duration").get_number());
  if (const auto reasons = filter.find_rejection_reasons(cut_list, video_duration);
      !reasons.empty()) {
    reject_row(reasons);
    return;
  }

  std::vector<Json> segments;
  const ResolvedCuts resolved_cuts = resolve_cuts(cut_list, {});
  for (std::size_t i = 0; i < resolved_cuts.ranges.size(); ++i) {
    const TimeRange range{resolved_cuts.ranges[i].start,
                          std::min(resolved_cuts.ranges[i].end, video_duration)};
    segments.push_back(to_json(ParsedCut{range, resolved_cuts.valid_cuts[i]->rationale}));
  }
  row.set_member("segments", Json::make_array(segments));
  row.set_member("duration", prediction_row.at("duration"));
  train_rows.push_back(row);
}

void DistilledDataset::split_validation_set(double validation_ratio) {
  const auto hash_video_id = [](const Json& row) {
    return compute_digest(row.get_identifier("video_id"), 64);
  };
  std::set<std::string> video_hashes;
  for (const Json& row : train_rows) video_hashes.insert(hash_video_id(row));
  const long validation_video_count =
      validation_ratio == 0 || video_hashes.size() < 2
          ? 0
          : std::clamp(std::lround(validation_ratio * static_cast<double>(video_hashes.size())), 1L,
                       std::ssize(video_hashes) - 1);
  MEDIT_INFO(train, "assigning {} of {} videos to the validation split", validation_video_count,
             video_hashes.size());
  video_hashes.erase(std::next(video_hashes.begin(), validation_video_count), video_hashes.end());
  for (Json& row : std::exchange(train_rows, {})) {
    const bool is_validation_row = video_hashes.contains(hash_video_id(row));
    row.set_member("split", Json::make_string(is_validation_row ? "validation" : "train"));
    (is_validation_row ? validation_rows : train_rows).push_back(row);
  }
}

void DistilledDataset::write_files(const std::filesystem::path& output_directory) const {
  const auto file_lock = FileLock::acquire_lock(output_directory / kTrainFileName);
  file_lock->write_file(output_directory / kTrainFileName, to_json_lines(train_rows));
  file_lock->write_file(output_directory / kValidationFileName, to_json_lines(validation_rows));
  file_lock->write_file(output_directory / "distill-rejected.jsonl", to_json_lines(rejected_rows));
}

}  // namespace medit
