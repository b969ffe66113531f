#include "medit/session/render_cache.h"

#include <filesystem>

#include "medit/session/media_file_set.h"
#include "support/check.h"
#include "support/test_media.h"

namespace medit {
namespace {

TEST(split_segment_splits_at_frames_where_other_cuts_start) {
  RenderCache cache{0, {100ms, 410ms, 590ms, 600ms, 990ms, 2s}};
  const std::string source_path = test::TestVideo{.frame_count = 75}.write_file();
  const auto source = cache.open_source(source_path, 0, {});
  EXPECT(cache.open_source(source_path, 0, {}) == source);
  EXPECT_EQ(cache.split_segment({400ms, 1s}, *source, {}),
            std::vector<TimeRange>{{400ms, 600ms}, {600ms, 1s}});
}

TEST(cached_sources_without_canonical_paths_have_distinct_indices) {
  RenderCache cache{0};
  CutList cut_list;
  for (const char* source_path : {"first.mov", "second.mov"}) {
    test::TestVideo{.path = source_path, .frame_count = 25}.write_file();
    std::ignore = cache.open_source(source_path, 0, {});
    std::filesystem::remove(source_path);  // canonical() fails for a deleted file.
    cut_list.cuts.push_back({.source_path = source_path});
  }
  const MediaFileSet sources{cut_list, "", 0, cache, {}};
  EXPECT_EQ(sources.get_source_index(cut_list.cuts[0]), 0);
  EXPECT_EQ(sources.get_source_index(cut_list.cuts[1]), 1);
}

TEST(cache_reserves_space_up_to_capacity_and_finds_stored_chunks) {
  RenderCache cache{25};
  const Sample packet{{}, make_buffer(Bytes(10))};
  EXPECT(cache.try_reserve_space(packet) && cache.try_reserve_space(packet));
  EXPECT(!cache.try_reserve_space(packet));
  cache.store_chunk("stored-key", {packet, packet});
  EXPECT_EQ(cache.find_chunk("stored-key")->size(), 2);
  EXPECT(!cache.find_chunk("missing-key"));
}

}  // namespace
}  // namespace medit
