#include "medit/eval/dataset_stats.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <set>

namespace medit {
namespace {

/// The tolerance for a cut that ends after its video. Annotators' timecode rates and container
/// durations are inexact.
constexpr Time kEndTimeTolerance = 100ms;

std::vector<std::string> find_row_issues(const Row& row, ResolvedCuts resolved_cuts,
                                         std::optional<Time> source_duration) {
  std::vector<std::string> issues = std::move(resolved_cuts.error_messages);
  const auto add_issue = [&](const std::string& description) {
    issues.push_back(row.get_location() + ": " + description);
  };
  if (row.cut_list.cuts.empty()) add_issue("the row has no cuts");
  if (source_duration && resolved_cuts.get_duration() >= *source_duration) {
    add_issue(std::format("the edit duration {} is not less than the video duration {}",
                          format_time(resolved_cuts.get_duration()),
                          format_time(*source_duration)));
  }

  std::ranges::sort(resolved_cuts.ranges, {}, &TimeRange::start);
  Time max_end_time{};
  for (const TimeRange& range : resolved_cuts.ranges) {
    if (range.start < max_end_time)
      add_issue(std::format("cuts overlap at source time {}", format_time(range.start)));
    max_end_time = std::max(max_end_time, range.end);
  }
  if (source_duration && max_end_time > *source_duration + kEndTimeTolerance) {
    add_issue(std::format("a cut ends at {}, past the end of its video at {}",
                          format_time(max_end_time), format_time(*source_duration)));
  }
  return issues;
}

}  // namespace

std::optional<SummaryStats> SummaryStats::from_values(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  return SummaryStats{
      .min = values.front(),
      .mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()),
      .median = std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]),
      .max = values.back()};
}

DatasetStats compute_dataset_stats(const Dataset& dataset, const VideoInfoLookup& find_video_info) {
  DatasetStats stats;
  std::set<std::string> video_ids;
  std::set<std::pair<std::string, std::string>> case_keys;
  std::map<std::vector<std::string>, std::size_t> first_row_indices;
  std::vector<double> source_durations;
  std::vector<double> edit_durations;
  std::vector<double> cut_durations;
  std::vector<double> compression_ratios;
  for (const Row& row : dataset.rows) {
    if (!row.error_message.empty()) {
      stats.issues.push_back({row.index, row.error_message});
      continue;
    }
    const auto video_info = find_video_info(row.video_id);
    const auto source_duration =
        video_info ? std::optional{video_info->get_duration()} : std::nullopt;
    const ResolvedCuts resolved_cuts = resolve_cuts(row.cut_list, video_info);
    if (video_ids.insert(row.video_id).second && source_duration)
      source_durations.push_back(to_seconds(*source_duration));
    case_keys.emplace(row.video_id, make_message_key(row.message));
    edit_durations.push_back(to_seconds(resolved_cuts.get_duration()));
    if (source_duration)
      compression_ratios.push_back(edit_durations.back() / to_seconds(*source_duration));
    for (const TimeRange& range : resolved_cuts.ranges)
      cut_durations.push_back(to_seconds(range.get_duration()));
    stats.cut_count += resolved_cuts.get_cut_count();

    for (std::string& issue : find_row_issues(row, resolved_cuts, source_duration))
      stats.issues.push_back({row.index, std::move(issue)});
    const auto [entry, is_new] = first_row_indices.try_emplace(
        {row.video_id, make_message_key(row.message), row.annotator, row.model_name}, row.index);
    if (!is_new) {
      stats.issues.push_back(
          {row.index, std::format("{}: row {} has the same video, message and annotator",
                                  row.get_location(), entry->second)});
    }
  }
  stats.video_count = video_ids.size();
  stats.message_count = case_keys.size();
  stats.edit_count = edit_durations.size();
  stats.source_duration = SummaryStats::from_values(source_durations);
  stats.edit_duration = SummaryStats::from_values(edit_durations);
  stats.cut_duration = SummaryStats::from_values(cut_durations);
  stats.compression_ratio = SummaryStats::from_values(compression_ratios);
  return stats;
}

}  // namespace medit
