#pragma once

#include <filesystem>

#include "medit/dataset/video_finder.h"
#include "medit/train/edit_filter.h"

/// Builds a data set from a teacher model's stored responses. It sends no requests, so changing the
/// filter or the split has no inference cost.
namespace medit {

/// Returns a case for each message in `response_rows` that `teacher_name` generated for one of
/// `videos`.
[[nodiscard]] std::vector<DatasetCase> collect_generated_cases(
    const std::vector<Json>& response_rows, const VideoFiles& videos,
    const std::string& teacher_name);

/// Returns the `response_rows` that are predictions by `teacher_name` for one of `cases`.
[[nodiscard]] std::vector<Json> select_teacher_edits(const std::vector<DatasetCase>& cases,
                                                     std::vector<Json> response_rows,
                                                     const std::string& teacher_name);

/// Returns the video IDs of `dataset`. Throws if a row does not identify its video, because that
/// video could not be excluded.
[[nodiscard]] std::set<std::string> collect_video_ids(const Dataset& dataset);

/// Throws if train.jsonl or validation.jsonl exists in `output_directory` and contains anything
/// other than edits by `teacher_name`.
void check_distillation_directory(const std::filesystem::path& output_directory,
                                  const std::string& teacher_name);

struct DistilledDataset {
  std::vector<Json> train_rows, validation_rows;
  std::vector<Json> rejected_rows;  ///< Each row has a "reasons" column.

  /// Appends `prediction_row` to `train_rows` if it passes `filter`, and to `rejected_rows`
  /// otherwise.
  void add_prediction(const Json& prediction_row, const EditFilter& filter);
  /// Moves the rows of `validation_ratio` of the videos to `validation_rows`. Unless the ratio is
  /// 0, it moves at least one video; it never moves all.
  void split_validation_set(double validation_ratio);
  void write_files(const std::filesystem::path& output_directory) const;
};

}  // namespace medit
