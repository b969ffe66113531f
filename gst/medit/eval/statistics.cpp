#include "medit/eval/statistics.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numeric>
#include <random>

namespace medit {
namespace {

double compute_mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Returns the sum of the products of the deviations of `x_values` and `y_values` from their means.
double sum_deviation_products(const std::vector<double>& x_values,
                              const std::vector<double>& y_values) {
  const double x_mean = compute_mean(x_values);
  const double y_mean = compute_mean(y_values);
  double sum = 0;
  for (std::size_t i = 0; i < x_values.size(); ++i)
    sum += (x_values[i] - x_mean) * (y_values[i] - y_mean);
  return sum;
}

double select_quantile(std::vector<double>& values, double probability) {
  const auto quantile_iterator =
      values.begin() + std::lround(probability * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, quantile_iterator);
  return *quantile_iterator;
}

ConfidenceInterval make_confidence_interval(double mean, std::vector<double>& resampled_means) {
  if (resampled_means.empty()) resampled_means.push_back(mean);
  const auto nonpositive_count =
      std::ranges::count_if(resampled_means, [](double sample) { return sample <= 0; });
  const auto nonnegative_count =
      std::ranges::count_if(resampled_means, [](double sample) { return sample >= 0; });
  const double tail_probability =
      static_cast<double>(std::min(nonpositive_count, nonnegative_count) + 1) /
      static_cast<double>(resampled_means.size() + 1);
  return {mean, select_quantile(resampled_means, 0.025), select_quantile(resampled_means, 0.975),
          std::min(2 * tail_probability, 1.0)};
}

}  // namespace

std::vector<std::optional<ConfidenceInterval>> bootstrap_means(
    const std::vector<std::vector<MeanAccumulator>>& groups,
    const ResamplingSettings& resampling_settings) {
  const std::size_t mean_count = groups.empty() ? 0 : groups[0].size();
  const auto add_group = [&](const std::vector<MeanAccumulator>& group,
                             std::vector<MeanAccumulator>& means) {
    for (std::size_t i = 0; i < mean_count; ++i)
      means[i] = {means[i].sum + group[i].sum, means[i].sample_count + group[i].sample_count};
  };
  // The C++ standard specifies the output of this engine but not of the distributions, so `%` is
  // used for reproducibility.
  std::mt19937_64 rng{static_cast<std::uint64_t>(resampling_settings.seed)};
  std::vector<std::vector<double>> resampled_means(mean_count);
  for (int resample_index = 0; resample_index < resampling_settings.resample_count;
       ++resample_index) {
    std::vector<MeanAccumulator> means(mean_count);
    for (std::size_t draw_index = 0; draw_index < groups.size(); ++draw_index)
      add_group(groups[rng() % groups.size()], means);
    for (std::size_t i = 0; i < mean_count; ++i) {
      if (const auto mean = means[i].get_mean()) resampled_means[i].push_back(*mean);
    }
  }
  std::vector<MeanAccumulator> overall_means(mean_count);
  for (const std::vector<MeanAccumulator>& group : groups) add_group(group, overall_means);
  std::vector<std::optional<ConfidenceInterval>> estimates(mean_count);
  for (std::size_t i = 0; i < mean_count; ++i) {
    if (const auto mean = overall_means[i].get_mean())
      estimates[i] = make_confidence_interval(*mean, resampled_means[i]);
  }
  return estimates;
}

std::optional<double> compute_standard_error(const std::vector<double>& values) {
  if (values.size() < 2) return {};
  const auto sample_count = static_cast<double>(values.size());
  return std::sqrt(sum_deviation_products(values, values) / (sample_count - 1) / sample_count);
}

std::optional<Correlation> compute_pearson_correlation(const std::vector<double>& x_values,
                                                       const std::vector<double>& y_values) {
  const auto has_zero_variance = [](const std::vector<double>& values) {
    return std::ranges::min(values) == std::ranges::max(values);
  };
  if (x_values.size() < 3 || has_zero_variance(x_values) || has_zero_variance(y_values)) return {};
  const double coefficient = std::clamp(sum_deviation_products(x_values, y_values) /
                                            std::sqrt(sum_deviation_products(x_values, x_values) *
                                                      sum_deviation_products(y_values, y_values)),
                                        -1.0, 1.0);
  return Correlation{coefficient, boost::math::ibeta(static_cast<double>(x_values.size() - 2) / 2,
                                                     0.5, 1 - coefficient * coefficient)};
}

Agreement compute_agreement(const std::vector<MeanAccumulator>& item_votes) {
  MeanAccumulator observed_agreement;
  MeanAccumulator pooled_votes;
  for (const auto& [option_vote_count, vote_count] : item_votes) {
    if (vote_count < 2) continue;
    observed_agreement.add_value(
        (option_vote_count * (option_vote_count - 1) +
         (vote_count - option_vote_count) * (vote_count - option_vote_count - 1)) /
        (vote_count * (vote_count - 1)));
    pooled_votes = {pooled_votes.sum + option_vote_count, pooled_votes.sample_count + vote_count};
  }
  const double option_ratio = pooled_votes.get_mean().value_or(0);
  const double chance_agreement =
      option_ratio * option_ratio + (1 - option_ratio) * (1 - option_ratio);
  if (chance_agreement == 1) return {observed_agreement.get_mean()};
  return {observed_agreement.get_mean(),
          (observed_agreement.get_mean().value_or(0) - chance_agreement) / (1 - chance_agreement)};
}

Json to_json(std::optional<double> value) {
  return value ? Json::make_number(*value) : Json::make_null();
}

Json to_json(const std::optional<ConfidenceInterval>& estimate) {
  if (!estimate) return Json::make_null();
  return Json::make_object(
      {{"value", Json::make_number(estimate->mean)},
       {"interval", Json::make_array({Json::make_number(estimate->lower_bound),
                                      Json::make_number(estimate->upper_bound)})}});
}

}  // namespace medit
