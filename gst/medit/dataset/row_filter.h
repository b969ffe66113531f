#pragma once

#include "medit/dataset/dataset.h"

namespace medit {

/// Identifies partition `index` of `count` in a data set. Each video belongs to exactly one shard.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Parses `text` as "I/N". I may be zero-based or one-based, because N/N is equivalent to 0/N.
[[nodiscard]] Shard parse_shard(std::string_view text);

/// The values that a row must match to be selected. An empty list matches every row.
struct RowFilter {
  std::vector<std::string> video_ids, messages, annotators, model_names;
  std::string shard_spec = "0/1";
};

/// Returns the approximate cost of rendering `row`, in seconds of video to encode. It depends only
/// on `row`, so that all shards compute the same partition.
[[nodiscard]] double estimate_render_cost(const Row& row);

/// Returns the rows of `dataset` that match `filter`, in their original order. Throws if a value in
/// `filter` matches no row.
[[nodiscard]] std::vector<const Row*> select_rows(const Dataset& dataset, const RowFilter& filter);

}  // namespace medit
