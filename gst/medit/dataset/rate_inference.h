#pragma once

#include "medit/dataset/dataset.h"
#include "medit/dataset/rate_overrides.h"

/// Infers the timecode rates of a data set's annotators. The data set does not declare them, and
/// they often differ from the video's frame rate.
namespace medit {

struct RateEstimate {
  enum class Basis { overridden, source, inferred };

  FrameRate rate;
  Basis basis = Basis::source;
  bool has_source_rate = false;
  std::string evidence;  ///< The reason for `rate`. The text is stored in the "evidence" column.

  /// Returns whether `rate` was inferred without the video's frame rate. Such a rate may be off by
  /// 0.1%, as 30 is from 30000/1001.
  [[nodiscard]] bool is_inferred_without_video() const {
    return basis == Basis::inferred && !has_source_rate;
  }
};

/// Returns the start and end timecodes of the cuts in `cut_list` that have an empty
/// Cut::source_path.
[[nodiscard]] std::vector<Timecode> collect_timecodes(const CutList& cut_list);

/// Infers the rate of `timecodes`, which are all the timecodes of one annotator for one video.
/// `source_rate` is the video's frame rate, or nullopt if the video is unavailable.
[[nodiscard]] RateEstimate infer_rate(std::vector<Timecode> timecodes,
                                      std::optional<FrameRate> source_rate);

using RateEstimates = std::map<AnnotatorKey, RateEstimate>;

/// Sets the timecode rate of each row of `dataset` that has timecodes. In order of precedence, it
/// is the entry in `overrides`, the rate that the row declares, or the result of infer_rate(). The
/// result has no entry for rows that use their declared rate.
RateEstimates resolve_timecode_rates(Dataset& dataset, const RateOverrides& overrides,
                                     const VideoInfoLookup& find_video_info);

/// Serializes `estimates` as JSON Lines for read_rate_overrides(). Omits the rates that were
/// inferred without the video.
[[nodiscard]] std::string serialize_rate_estimates(const RateEstimates& estimates);
[[nodiscard]] Json to_json(const AnnotatorKey& key, const RateEstimate& estimate);

}  // namespace medit
