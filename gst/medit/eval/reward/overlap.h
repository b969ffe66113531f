#pragma once

#include <cstdint>
#include <vector>

#include "medit/timeline/time_resolver.h"

/// Measures the temporal overlap of two edits. All comparisons use integer arithmetic.
namespace medit {

struct Fraction {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;  ///< The denominator must not be zero.

  [[nodiscard]] double to_double() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }
  [[nodiscard]] bool is_at_least(Fraction other) const {
    return static_cast<__int128>(numerator) * other.denominator >=
           static_cast<__int128>(other.numerator) * denominator;
  }
};

/// An edit prepared for comparison. Its ranges are in units of 1/3 ns, in which the frame times of
/// every standard rate are integers, so that an IoU equal to a threshold compares exactly.
class ScoredEdit {
 public:
  ScoredEdit() = default;
  /// `invalid_cut_count` is the number of additional cuts that match nothing. Times in `ranges`
  /// that are on a frame boundary at `frame_rate` are converted without rounding error.
  ScoredEdit(const std::vector<TimeRange>& ranges, std::size_t invalid_cut_count,
             std::optional<FrameRate> frame_rate = {});

  [[nodiscard]] const std::vector<TimeRange>& get_ranges() const { return ranges_; }
  [[nodiscard]] const std::vector<TimeRange>& get_merged_ranges() const { return merged_ranges_; }
  [[nodiscard]] std::size_t get_cut_count() const { return ranges_.size() + invalid_cut_count_; }

 private:
  std::vector<TimeRange> ranges_;
  std::vector<TimeRange> merged_ranges_;  // The union of `ranges_`, sorted by start time.
  std::size_t invalid_cut_count_ = 0;
};

class Overlap {
 public:
  /// Throws if the product of the cut counts of `prediction` and `reference` exceeds 10,000,000.
  Overlap(const ScoredEdit& prediction, const ScoredEdit& reference);

  /// Returns the intersection over union of the two edits' merged ranges.
  [[nodiscard]] Fraction get_iou() const {
    return {intersection_duration_,
            std::max<std::int64_t>(summed_duration_ - intersection_duration_, 1)};
  }
  /// Returns twice the intersection's duration, divided by the summed duration of the merged
  /// ranges.
  [[nodiscard]] double get_duration_f1() const {
    return 2 * Fraction{intersection_duration_, std::max<std::int64_t>(summed_duration_, 1)}
                   .to_double();
  }
  /// Returns twice the number of matches with an IoU of at least `iou_threshold`, divided by the
  /// total cut count of both edits.
  [[nodiscard]] double get_cut_f1(Fraction iou_threshold) const;
  /// Returns the proportion of pairs of matches that have the same order in both edits, or nullopt
  /// if there are fewer than two matches.
  [[nodiscard]] std::optional<double> get_order_agreement() const;

 private:
  struct Match {
    Fraction iou;
    std::size_t prediction_index, reference_index;
  };

  std::int64_t intersection_duration_ = 0, summed_duration_ = 0;
  std::size_t total_cut_count_;
  std::vector<Match> matches_;  // A greedy one-to-one matching, in order of descending IoU.
};

}  // namespace medit
