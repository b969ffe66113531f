#include "medit/plan/cues.h"
#include "support/check.h"

namespace medit {
namespace {

const Clip kClip{.source_range = {10s, 20s}, .first_frame_pts = 10s, .output_start_time = 100s};

TEST(cues_are_trimmed_to_the_clip_and_shifted_to_output_time) {
  const std::vector<Cue> cues{
      {{5s, 10'001ms}, "before"}, {{8s, 12s}, "a"}, {{19s, 30s}, "b"}, {{20s, 21s}, "after"}};
  EXPECT(retime_cues(cues, kClip) == std::vector<Cue>{{{100s, 102s}, "a"}, {{109s, 110s}, "b"}});
}

TEST(overlapping_cues_are_merged_into_multi_line_cues) {
  EXPECT(retime_cues({{{11s, 14s}, "a"}, {{12s, 15s}, "b"}}, kClip) ==
         std::vector<Cue>{{{101s, 102s}, "a"}, {{102s, 104s}, "a\nb"}, {{104s, 105s}, "b"}});
}

}  // namespace
}  // namespace medit
