#include "medit/dataset/row_filter.h"

#include <algorithm>
#include <set>

#include "medit/util/error.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using RowPointers = std::vector<const Row*>;
using ColumnPointer = std::string Row::*;

/// Returns the values of `column` that equal `query`. If no message equals `query`, returns the
/// messages that contain it. Messages are compared by make_message_key().
std::set<std::string> find_matching_values(const Dataset& dataset, ColumnPointer column,
                                           const std::string& query) {
  const auto make_comparison_key = [&](const std::string& text) {
    return column == &Row::message ? make_message_key(Json::make_string(text).get_string())
                                   : std::string{trim_whitespace(text)};
  };
  const std::string query_key = make_comparison_key(query);
  std::set<std::string> exact_matches;
  std::set<std::string> substring_matches;
  for (const Row& row : dataset.rows) {
    const std::string key = make_comparison_key(row.*column);
    if (key == query_key) exact_matches.insert(row.*column);
    if (column == &Row::message && key.contains(query_key)) substring_matches.insert(row.message);
  }
  return exact_matches.empty() ? substring_matches : exact_matches;
}

void filter_by_column(const Dataset& dataset, ColumnPointer column, std::string_view column_name,
                      const std::vector<std::string>& queries, RowPointers& rows) {
  if (queries.empty()) return;
  std::set<std::string> selected_values;
  for (const std::string& query : queries) {
    std::set<std::string> matching_values = find_matching_values(dataset, column, query);
    if (matching_values.empty())
      throw Error{ErrorCode::invalid_argument, "{}: no row has the {} {}", dataset.name,
                  column_name, quote_text(query)};
    selected_values.merge(matching_values);
  }
  std::erase_if(rows, [&](const Row* row) { return !selected_values.contains(row->*column); });
}

/// Removes the `rows` that are outside `shard`. Videos are assigned in order of descending cost,
/// each to the shard with the lowest total cost.
void filter_by_shard(Shard shard, RowPointers& rows) {
  std::map<std::string, double> cost_by_video;
  for (const Row* row : rows) cost_by_video[row->video_id] += estimate_render_cost(*row);
  std::vector<std::pair<std::string, double>> video_costs{cost_by_video.begin(),
                                                          cost_by_video.end()};
  std::ranges::stable_sort(video_costs, std::greater{}, &decltype(video_costs)::value_type::second);

  std::vector<double> shard_costs(std::min(shard.count, video_costs.size()));
  std::set<std::string> selected_video_ids;
  for (const auto& [video_id, cost] : video_costs) {
    const auto min_shard_cost = std::ranges::min_element(shard_costs);
    *min_shard_cost += cost;
    if (std::cmp_equal(min_shard_cost - shard_costs.begin(), shard.index))
      selected_video_ids.insert(video_id);
  }
  std::erase_if(rows, [&](const Row* row) { return !selected_video_ids.contains(row->video_id); });
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const auto match_groups = regex_search_icase(R"(^\s*(\d{1,6})\s*/\s*(\d{1,6})\s*$)", text);
  const std::size_t shard_count = match_groups.empty() ? 0 : std::stoul(match_groups[2]);
  if (shard_count == 0 || std::stoul(match_groups[1]) > shard_count)
    throw Error{ErrorCode::invalid_argument,
                "invalid shard {}: expected I/N with I <= N and N > 0, such as 2/8",
                quote_text(text)};
  return {std::stoul(match_groups[1]) % shard_count, shard_count};
}

double estimate_render_cost(const Row& row) {
  constexpr double kBoundarySegmentSeconds = 3;
  constexpr double kStreamCopyCostRatio = 0.05;
  constexpr Time kAssumedVideoDuration = 1h;
  const VideoInfo assumed_video_info{.frame_rate = {60},
                                     .get_duration = [=] { return kAssumedVideoDuration; }};
  const ResolvedCuts resolved_cuts = resolve_cuts(row.cut_list, assumed_video_info);
  return 1 + kBoundarySegmentSeconds * static_cast<double>(resolved_cuts.ranges.size()) +
         kStreamCopyCostRatio *
             to_seconds(std::min(resolved_cuts.get_duration(), kAssumedVideoDuration));
}

RowPointers select_rows(const Dataset& dataset, const RowFilter& filter) {
  RowPointers rows;
  for (const Row& row : dataset.rows) rows.push_back(&row);
  filter_by_column(dataset, &Row::video_id, "video id", filter.video_ids, rows);
  filter_by_column(dataset, &Row::message, "message", filter.messages, rows);
  filter_by_column(dataset, &Row::annotator, "annotator index", filter.annotators, rows);
  filter_by_column(dataset, &Row::model_name, "model", filter.model_names, rows);
  if (rows.empty())
    throw Error{ErrorCode::invalid_argument, "{}: no row matches all the filters", dataset.name};
  if (const Shard shard = parse_shard(filter.shard_spec); shard.count > 1)
    filter_by_shard(shard, rows);
  MEDIT_INFO(dataset, "{}: selected {} of {} rows for shard {}", dataset.name, rows.size(),
             dataset.rows.size(), filter.shard_spec);
  return rows;
}

}  // namespace medit
