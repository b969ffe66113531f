#pragma once

#include "medit/dataset/dataset.h"

namespace medit {

struct SummaryStats {
  double min = 0, mean = 0, median = 0, max = 0;

  /// Returns the statistics of `values`, or nullopt if `values` is empty.
  [[nodiscard]] static std::optional<SummaryStats> from_values(std::vector<double> values);
};

/// The statistics that the paper reports for its data set. Durations are in seconds.
struct DatasetStats {
  struct RowIssue {
    std::size_t row_index;
    std::string description;
  };

  std::size_t video_count = 0, message_count = 0, edit_count = 0, cut_count = 0;
  std::optional<SummaryStats> source_duration, edit_duration, cut_duration;
  /// The ratio of an edit's duration to its source's duration.
  std::optional<SummaryStats> compression_ratio;
  std::vector<RowIssue> issues;
};

/// Computes the statistics of `dataset`. Requires a prior call to resolve_timecode_rates().
[[nodiscard]] DatasetStats compute_dataset_stats(const Dataset& dataset,
                                                 const VideoInfoLookup& find_video_info);

}  // namespace medit
