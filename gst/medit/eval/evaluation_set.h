#pragma once

#include <algorithm>

#include "medit/dataset/dataset.h"
#include "medit/eval/reward/overlap.h"

namespace medit {

/// A row whose cuts are resolved to source times.
struct ResolvedRow {
  const Row* row = nullptr;  ///< The source row, or null if the prediction is missing.
  ResolvedCuts resolved_cuts;
  ScoredEdit scored_edit;

  [[nodiscard]] bool has_cut_before(Time end_time) const {
    return std::ranges::any_of(resolved_cuts.ranges,
                               [&](TimeRange range) { return range.start < end_time; });
  }
  [[nodiscard]] bool has_error() const { return row && !row->error_message.empty(); }
};

/// Joins the references with each model's predictions by (video, message). Requires a prior call to
/// resolve_timecode_rates() for each data set.
class EvaluationSet {
 public:
  struct EvaluationCase {
    DatasetCase dataset_case;
    std::size_t video_index = 0;  ///< The zero-based index of the case's video.
    /// The video's duration or, if the video is unavailable, the maximum end time of its
    /// references.
    Time video_duration{};
    std::vector<ResolvedRow> references;
  };

  struct ModelPredictions {
    std::string name;
    std::vector<ResolvedRow> predictions;  ///< The prediction for each of get_cases().
    std::size_t duplicate_count = 0, unmatched_count = 0;
  };

  /// Stores pointers into `references` and `predictions`, which must outlive this object. A
  /// prediction without a "model" column is attributed to a model named after its file.
  EvaluationSet(const Dataset& references, const std::vector<Dataset>& predictions,
                const VideoInfoLookup& find_video_info);

  [[nodiscard]] const std::vector<EvaluationCase>& get_cases() const { return cases_; }
  [[nodiscard]] std::size_t get_video_count() const { return cases_.back().video_index + 1; }
  [[nodiscard]] const std::vector<ModelPredictions>& get_models() const { return models_; }
  /// Returns the index in get_models() of `model_name`. Throws if there is no such model.
  [[nodiscard]] std::size_t get_model_index(const std::string& model_name) const;

  [[nodiscard]] const std::vector<std::string>& get_warnings() const { return warnings_; }
  /// Returns an error message for each reference that was excluded.
  [[nodiscard]] const std::vector<std::string>& get_errors() const { return errors_; }

 private:
  void add_reference(ResolvedRow reference, EvaluationCase& evaluation_case);
  void add_cases(const Dataset& references, const VideoInfoLookup& find_video_info);
  void add_predictions(const Dataset& predictions, const VideoInfoLookup& find_video_info);
  ModelPredictions& get_or_add_model(const std::string& model_name);
  std::string get_default_model_name(const std::string& path);

  std::vector<EvaluationCase> cases_;  // The cases, sorted by video ID.
  std::map<std::pair<std::string, std::string>, std::size_t> case_indices_;
  std::vector<ModelPredictions> models_;
  std::map<std::string, std::string> paths_by_model_name_;
  std::vector<std::string> warnings_, errors_;
};

}  // namespace medit
