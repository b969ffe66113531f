#pragma once

#include "medit/batch/render_task.h"
#include "medit/dataset/rate_inference.h"
#include "medit/dataset/row_filter.h"

namespace medit {

struct BatchSettings {
  std::string video_directory, output_directory;
  std::string file_extension = "mp4";
  RowFilter row_filter;
  RateOverrides rate_overrides;
  RenderSettings render_settings;
};

/// Classifies the selected rows of a data set as pending, cached or invalid, without writing.
class BatchPlan {
 public:
  BatchPlan(Dataset dataset, BatchSettings settings, const std::stop_token& stop_token);
  BatchPlan(const BatchPlan&) = delete;
  BatchPlan& operator=(const BatchPlan&) = delete;
  ~BatchPlan() = default;

  [[nodiscard]] const BatchSettings& get_settings() const { return settings_; }
  [[nodiscard]] const Manifest& get_manifest() const { return manifest_; }
  /// Returns the timecode rates of the selected videos.
  [[nodiscard]] const RateEstimates& get_rate_estimates() const { return rate_estimates_; }

  /// Returns the tasks to render, sorted by video and then by descending cut count.
  [[nodiscard]] const std::vector<RenderTask>& get_pending_tasks() const { return pending_tasks_; }
  [[nodiscard]] const std::vector<RenderTask>& get_invalid_tasks() const { return invalid_tasks_; }
  [[nodiscard]] std::size_t get_cached_count() const { return cached_count_; }
  /// Returns the record changes for Manifest::compact_records(): the record of each cached or
  /// invalid task, and null for each pending task.
  [[nodiscard]] const Manifest::Records& get_initial_records() const { return initial_records_; }

  /// Returns the start times of the cuts of all rows of `video`, including unselected rows, so that
  /// an output does not depend on the selection.
  [[nodiscard]] const std::set<Time>& get_cut_start_times(const VideoFile& video) const {
    return cut_start_times_.at(&video);
  }

  /// Creates the output directory, and removes the temporary files of killed runs.
  void prepare_output_directory() const;
  /// Estimates the peak disk usage from the videos' bit rates, with `concurrency` renders running.
  [[nodiscard]] std::uintmax_t estimate_required_bytes(std::size_t concurrency) const;
  [[nodiscard]] std::uintmax_t get_available_bytes() const;

 private:
  void add_task(RenderTask task, const Manifest::Records& output_records);

  Dataset dataset_;
  BatchSettings settings_;
  std::vector<std::string> file_names_;  // The output file names, indexed by Row::index.
  Manifest manifest_;
  VideoFiles videos_;
  RateEstimates rate_estimates_;
  std::map<const VideoFile*, std::set<Time>> cut_start_times_;
  std::vector<RenderTask> pending_tasks_, invalid_tasks_;
  std::size_t cached_count_ = 0;
  Manifest::Records initial_records_;
};

}  // namespace medit
