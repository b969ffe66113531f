#include <algorithm>
#include <format>
#include <print>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/batch/video_probe.h"
#include "medit/eval/dataset_stats.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

Json summary_to_json(const std::optional<SummaryStats>& summary) {
  if (!summary) return Json::make_null();
  return Json::make_object({{"min", Json::make_number(summary->min)},
                            {"mean", Json::make_number(summary->mean)},
                            {"median", Json::make_number(summary->median)},
                            {"max", Json::make_number(summary->max)}});
}

Json stats_to_json(const DatasetStats& stats, const RateEstimates& rate_estimates) {
  std::vector<Json> rate_records;
  for (const auto& [annotator_key, estimate] : rate_estimates)
    rate_records.push_back(to_json(annotator_key, estimate));
  std::vector<Json> suspect_rows;
  suspect_rows.reserve(stats.issues.size());
  for (const auto& [row_index, description] : stats.issues)
    suspect_rows.push_back(Json::make_object(
        {{"row", Json::make_count(row_index)}, {"problem", Json::make_string(description)}}));
  return Json::make_object({{"videos", Json::make_count(stats.video_count)},
                            {"messages", Json::make_count(stats.message_count)},
                            {"edits", Json::make_count(stats.edit_count)},
                            {"cuts", Json::make_count(stats.cut_count)},
                            {"source_length", summary_to_json(stats.source_duration)},
                            {"edit_length", summary_to_json(stats.edit_duration)},
                            {"cut_length", summary_to_json(stats.cut_duration)},
                            {"compression_ratio", summary_to_json(stats.compression_ratio)},
                            {"timecode_rates", Json::make_array(rate_records)},
                            {"suspect_rows", Json::make_array(suspect_rows)}});
}

std::string format_stats_text(const DatasetStats& stats, const RateEstimates& rate_estimates) {
  std::string text = std::format(
      "{}, {}, {}, {}\n\n{:<22}{:>9}{:>9}{:>9}{:>9}\n", format_count(stats.video_count, "video"),
      format_count(stats.message_count, "message"), format_count(stats.edit_count, "edit"),
      format_count(stats.cut_count, "cut"), "", "mean", "median", "least", "most");
  const auto append_summary_row = [&](std::string_view title,
                                      const std::optional<SummaryStats>& summary, double scale) {
    if (!summary) return;
    text += std::format("{:<22}{:9.2f}{:9.2f}{:9.2f}{:9.2f}\n", title, scale * summary->mean,
                        scale * summary->median, scale * summary->min, scale * summary->max);
  };
  append_summary_row("Source length, s", stats.source_duration, 1);
  append_summary_row("Edit length, s", stats.edit_duration, 1);
  append_summary_row("Compression ratio, %", stats.compression_ratio, 100);
  append_summary_row("Cut length, s", stats.cut_duration, 1);

  std::string inferred_rates_text;
  for (const auto& [annotator_key, estimate] : rate_estimates) {
    if (estimate.basis == RateEstimate::Basis::inferred)
      inferred_rates_text += std::format("  {}\n", format_rate_estimate(annotator_key, estimate));
  }
  if (!inferred_rates_text.empty()) text += "\nInferred timecode rates:\n" + inferred_rates_text;
  text += stats.issues.empty() ? "\nNo suspect rows.\n" : "\nSuspect rows:\n";
  for (const auto& [row_index, description] : stats.issues)
    text += std::format("  row {}: {}\n", row_index,
                        regex_replace_icase(description, R"([\x00-\x1F\x7F])", " "));
  return text;
}

class StatsCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_option("REFERENCES", dataset_path_, kDatasetHelp).set_required();
    const Option videos_option = command.add_option("--videos", video_directory_, kVideosHelp);
    rates_option_.declare_option(command);
    command
        .add_option("--save-rates", rates_output_path_,
                    "Write each annotator's timecode rate to this file")
        .require_option(videos_option);
    command.add_flag("--json", print_json_, "Print the result as JSON");
  }

  ExitStatus run_command() override {
    Dataset dataset = read_dataset(dataset_path_, {.flatten = true});
    if (!video_directory_.empty()) init_gstreamer();
    const VideoFiles videos =
        video_directory_.empty() ? VideoFiles{} : find_and_probe_videos(video_directory_, dataset);
    const RateEstimates rate_estimates = resolve_timecode_rates(
        dataset, rates_option_.read_overrides(dataset), make_video_info_lookup(videos));
    DatasetStats stats = compute_dataset_stats(dataset, make_video_info_lookup(videos));
    for (const Row& row : dataset.rows) {
      const auto video_iterator = videos.find(row.video_id);
      if (row.error_message.empty() && video_iterator != videos.end() &&
          !video_iterator->second.error_message.empty())
        stats.issues.push_back({row.index, video_iterator->second.error_message});
    }
    std::ranges::stable_sort(stats.issues, {}, &DatasetStats::RowIssue::row_index);

    warn_about_rates_without_videos(rate_estimates);
    if (!rates_output_path_.empty())
      write_file_atomically(rates_output_path_, serialize_rate_estimates(rate_estimates),
                            {dataset_path_, rates_option_.get_rates_path()});
    std::print("{}", print_json_ ? stats_to_json(stats, rate_estimates).serialize() + "\n"
                                 : format_stats_text(stats, rate_estimates));
    return stats.edit_count > 0 ? kExitSuccess : kExitFailure;
  }

 private:
  std::string dataset_path_, video_directory_, rates_output_path_;
  RatesOption rates_option_;
  bool print_json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_stats_command() { return std::make_unique<StatsCommand>(); }

}  // namespace medit
