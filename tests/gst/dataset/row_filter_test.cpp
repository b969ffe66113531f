#include <algorithm>
#include <format>

#include "medit/dataset/row_filter.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

Dataset make_random_dataset(test::Rng& rng) {
  Dataset dataset;
  for (std::size_t row_index = 0; row_index < 540; ++row_index) {
    Row row{.index = row_index, .video_id = std::to_string(rng.generate_integer(0, 59))};
    row.cut_list.cuts.resize(rng.generate_integer(3, 20), Cut{.start = 1s, .end = 12s});
    dataset.rows.push_back(row);
  }
  return dataset;
}

TEST(shards_partition_videos_with_balanced_cost) {
  test::Rng rng{1};
  for (const int shard_count : {2, 3, 8}) {
    const Dataset dataset = make_random_dataset(rng);
    std::map<std::string, int> shard_by_video;
    std::vector<double> shard_costs(shard_count);
    std::size_t row_count = 0;
    for (int shard_number = 1; shard_number <= shard_count; ++shard_number) {
      for (const Row* row :
           select_rows(dataset, {.shard_spec = std::format("{}/{}", shard_number, shard_count)})) {
        EXPECT_EQ(shard_by_video.emplace(row->video_id, shard_number).first->second, shard_number);
        shard_costs[shard_number - 1] += estimate_render_cost(*row);
        ++row_count;
      }
    }
    EXPECT_EQ(row_count, dataset.rows.size());
    EXPECT(std::ranges::max(shard_costs) < 1.1 * std::ranges::min(shard_costs));
  }
}

TEST(shard_index_above_the_video_count_selects_no_rows) {
  test::Rng rng{2};
  EXPECT(select_rows(make_random_dataset(rng), {.shard_spec = "99/100"}).empty());
}

TEST(exact_message_match_takes_precedence_over_substring_matches) {
  const Dataset dataset{.rows = {{.message = "Message 1"}, {.message = "Message 10"}}};
  EXPECT_EQ(select_rows(dataset, {.messages = {"Message 1"}}).size(), 1);
  EXPECT_EQ(select_rows(dataset, {.messages = {"SAGE"}}).size(), 2);
}

}  // namespace
}  // namespace medit
