#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "medit/util/json/json.h"

namespace medit {

/// Accumulates an arithmetic mean. add_value() ignores nullopt.
struct MeanAccumulator {
  double sum = 0;
  double sample_count = 0;

  void add_value(std::optional<double> value) {
    sum += value.value_or(0);
    sample_count += value ? 1 : 0;
  }
  [[nodiscard]] std::optional<double> get_mean() const {
    return sample_count > 0 ? std::optional{sum / sample_count} : std::nullopt;
  }
};

/// A mean and its 95% confidence interval.
struct ConfidenceInterval {
  double mean = 0, lower_bound = 0, upper_bound = 0;
  /// The two-sided p-value for a mean of zero: twice the proportion of resampled means on the less
  /// frequent side of zero.
  double p_value = 1;
};

struct ResamplingSettings {
  int resample_count = 10'000;
  int seed = 1;
};

/// Estimates several means with a percentile bootstrap that resamples entire groups. `groups[g][m]`
/// is the contribution of group g to mean m.
[[nodiscard]] std::vector<std::optional<ConfidenceInterval>> bootstrap_means(
    const std::vector<std::vector<MeanAccumulator>>& groups,
    const ResamplingSettings& resampling_settings);

/// Returns the standard error of the mean of `values`, or nullopt for fewer than two values.
[[nodiscard]] std::optional<double> compute_standard_error(const std::vector<double>& values);

struct Correlation {
  double coefficient = 0;
  double p_value = 1;  ///< The two-sided p-value of `coefficient`.
};

/// Returns Pearson's r, or nullopt if there are fewer than three pairs or either input is constant.
[[nodiscard]] std::optional<Correlation> compute_pearson_correlation(
    const std::vector<double>& x_values, const std::vector<double>& y_values);

struct Agreement {
  /// The proportion of pairs of votes on the same item that agree.
  std::optional<double> observed_ratio;
  std::optional<double> kappa;  ///< Fleiss' kappa.
};

/// Computes the inter-rater agreement on a binary choice. For each of `item_votes`, `sum` is the
/// number of votes for one option and `sample_count` is the total number of votes.
[[nodiscard]] Agreement compute_agreement(const std::vector<MeanAccumulator>& item_votes);

/// Returns `value` as a JSON number, or JSON null for nullopt.
[[nodiscard]] Json to_json(std::optional<double> value);
/// Returns an object with the members "value" and "interval", or JSON null for nullopt.
[[nodiscard]] Json to_json(const std::optional<ConfidenceInterval>& estimate);

}  // namespace medit
