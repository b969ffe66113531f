#include <algorithm>

#include "medit/plan/decode_groups.h"
#include "medit/timeline/timeline.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

/// Returns the frame at `time` in a 10 s video at 25 fps with 2 s GOPs, in which the frame at 5 s
/// has a duration of 1 s.
FrameLocation find_test_frame(Time time) {
  if (TimeRange{5s, 6s}.contains(time)) return {{5s, 6s}, 4s};
  const Time start_time = std::min<Time>(time / 40ms * 40ms, 9960ms);
  return {{start_time, start_time + 40ms}, start_time / 2s * 2s};
}

Timeline build_timeline(const CutList& cut_list) {
  return make_timeline(cut_list, [](const Cut& cut) {
    return SourceFrames{cut.source_path.size(), {25}, {}, find_test_frame};
  });
}

Timeline build_timeline(std::string_view json_text) {
  return build_timeline(parse_cut_list(json_text, "edit.json"));
}

TEST(boundary_snaps_to_nearest_frame_with_ties_to_earlier) {
  EXPECT_EQ(build_timeline("[[1.019, 2.021]]").clips[0].source_range, TimeRange{1000ms, 2040ms});
  EXPECT_EQ(build_timeline("[[1.02, 2.02]]").clips[0].source_range, TimeRange{1s, 2s});
}

TEST(boundary_inside_long_frame_is_not_snapped) {
  const Clip clip = build_timeline("[[5.3, 5.7]]").clips[0];
  EXPECT_EQ(clip.source_range, TimeRange{5300ms, 5700ms});
  EXPECT_EQ(clip.first_frame_pts, 5s);
  EXPECT_EQ(build_timeline("[[5.1, 5.9]]").clips[0].source_range, TimeRange{5s, 6s});
}

TEST(clips_share_decode_group_only_if_ascending_in_one_gop) {
  const Timeline timeline =
      build_timeline("[[0.2, 0.4], [1, 1.2], [1.6, 2.4], [3, 3.6], [2, 2.4], [2.2, 3]]");
  std::vector<std::size_t> group_sizes;
  for (const MergedClips decode_group : make_decode_groups(timeline.clips))
    group_sizes.push_back(decode_group.size());
  EXPECT_EQ(group_sizes, std::vector<std::size_t>{3, 1, 1, 1});
}

TEST(output_follows_list_order) {
  const Timeline timeline = build_timeline("[[7, 9], [1, 2], [1, 2]]");
  EXPECT_EQ(timeline.clips[1].get_output_range(), TimeRange{2s, 3s});
  EXPECT_EQ(timeline.get_duration(), 4s);
  EXPECT_EQ(timeline.find_clip_index(3s - 1ns), 1);
  EXPECT_EQ(timeline.find_clip_index(3s), 2);
}

TEST(overrunning_cut_is_clamped_and_empty_cut_is_skipped) {
  const Timeline timeline = build_timeline("[[3, 3.01], [9, 99]]");
  EXPECT_EQ(timeline.clips.size(), 1);
  EXPECT_EQ(timeline.clips[0].source_range, TimeRange{9s, 10s});
  EXPECT_CONTAINS(timeline.warnings.at(0), "edit.json: cut 1: range contains no frame");
  EXPECT_CONTAINS(timeline.warnings.at(1),
                  "cut 2: end time 1:39.000 is past the end of the source");
}

TEST(invalid_cut_error_includes_cut_number) {
  EXPECT_ERROR(build_timeline("[[1, 2], [11, 12]]"),
               "edit.json: cut 2: start time 0:11.000 is past the end");
  EXPECT_ERROR(build_timeline("[[-1, 2]]"), "cut 1: time -0:01.000 is negative");
  EXPECT_ERROR(build_timeline("[[2, 1]]"), "cut 1: end time 0:01.000 precedes start time");
  EXPECT_ERROR(build_timeline("[]"), "edit.json: no cut contains a frame");
}

TEST(prediction_skips_invalid_ranges) {
  const Timeline timeline =
      build_timeline(R"({"model": "m", "segments": [[11, 12], [2, 1], [3, 4]]})");
  EXPECT_EQ(timeline.get_duration(), 1s);
  EXPECT_EQ(timeline.warnings.size(), 2);
}

TEST(contiguous_clips_are_merged) {
  const Timeline timeline = build_timeline("[[1, 2], [2, 3], [7, 8]]");
  EXPECT_EQ(timeline.get_merged_clips().size(), 2);
  EXPECT_EQ(timeline.get_merged_clips()[0].source_range, TimeRange{1s, 3s});
  EXPECT_EQ(timeline.get_merged_clips({2s, 3s}).size(), 1);
  EXPECT_EQ(build_timeline(R"([[1, 2], {"start": 2, "end": 3, "source": "second.mp4"}])")
                .get_merged_clips()
                .size(),
            2);
}

TEST(clips_are_gapless_and_within_max_snap_distance) {
  test::Rng rng{5};
  CutList cut_list;
  for (int cut_number = 1; cut_number <= 3000; ++cut_number) {
    const Time start_time = rng.generate_integer(0, 9'000'000) * 1us;
    cut_list.cuts.push_back(
        {cut_number, start_time, start_time + rng.generate_integer(0, 1'000'000) * 1us});
  }
  const Timeline timeline = build_timeline(cut_list);
  Time output_end_time{};
  for (const Clip& clip : timeline.clips) {
    const Cut& cut = cut_list.cuts[clip.cut_number - 1];
    EXPECT_EQ(clip.output_start_time, output_end_time);
    EXPECT(clip.source_range.get_duration() > 0s);
    EXPECT(std::chrono::abs(clip.source_range.start - std::get<Time>(cut.start)) <= 100ms);
    EXPECT(std::chrono::abs(clip.source_range.end - std::get<Time>(cut.end)) <= 100ms);
    output_end_time = clip.get_output_range().end;
  }
  EXPECT_EQ(timeline.clips.size() + timeline.warnings.size(), cut_list.cuts.size());
}

}  // namespace
}  // namespace medit
