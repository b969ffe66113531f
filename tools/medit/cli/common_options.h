#pragma once

#include "cli/arguments.h"
#include "medit/dataset/rate_inference.h"
#include "medit/dataset/row_filter.h"
#include "medit/plan/sampling_params.h"
#include "medit/render/render.h"

namespace medit {

inline constexpr const char* kDatasetHelp =
    "JSON Lines, a JSON array, Parquet, or a directory of cut lists";
inline constexpr const char* kVideosHelp = "The directory of videos, each named by its id";

/// Declares --output for a file whose extension selects its format. `extension_list` lists those
/// that `is_path_supported` accepts.
Option declare_output_option(Command& command, std::string& output_path,
                             const std::string& extension_list,
                             const std::function<bool(const std::string&)>& is_path_supported);

void declare_cut_list_options(Command& command, std::string& cut_list_path,
                              CutListOptions& cut_list_options);

/// Declares the options that `render`, `batch` and `study` share.
void declare_render_options(Command& command, RenderSettings& render_settings,
                            CutListOptions& cut_list_options);

void declare_row_filter_options(Command& command, RowFilter& row_filter);

/// Throws UsageError if both --fps and --frames are specified.
void check_sampling_options(const SamplingParams& sampling_params);

/// Implements --rates.
class RatesOption {
 public:
  void declare_option(Command& command);
  /// Reads the file, and warns about each override that matches no row of `dataset`.
  [[nodiscard]] RateOverrides read_overrides(const Dataset& dataset) const;
  [[nodiscard]] const std::string& get_rates_path() const { return rates_path_; }

 private:
  std::string rates_path_;
};

void warn_about_rates_without_videos(const RateEstimates& rate_estimates);
/// Prints each rate that was inferred with its video, and warns about those inferred without one.
void print_inferred_rates(const RateEstimates& rate_estimates);
/// Returns a sentence that states the rate of `annotator_key` and its evidence.
[[nodiscard]] std::string format_rate_estimate(const AnnotatorKey& annotator_key,
                                               const RateEstimate& rate_estimate);

}  // namespace medit
