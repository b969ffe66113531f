#include "medit/util/time.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

TEST(frame_count_round_trips_through_time) {
  test::Rng rng{1};
  for (const FrameRate rate : {FrameRate{24000, 1001}, FrameRate{25}, FrameRate{179, 6},
                               FrameRate{44100}, FrameRate{192000}}) {
    for (int iteration_index = 0; iteration_index < 2000; ++iteration_index) {
      const auto frame_count =
          rng.generate_integer<std::int64_t>(-100, rate.convert_time_to_frames(kMaxTime));
      EXPECT_EQ(rate.convert_time_to_frames(rate.convert_frames_to_time(frame_count)), frame_count);
    }
  }
}

TEST(ntsc_frame_times_do_not_drift_over_one_hour) {
  EXPECT_EQ(FrameRate{30000, 1001}.convert_frames_to_time(108'000), 3'603'600ms);
}

TEST(format_time_uses_clock_notation) {
  EXPECT_EQ(format_time(125'250ms), "2:05.250");
  EXPECT_EQ(format_time(3'725'000ms), "1:02:05.000");
  EXPECT_EQ(format_time(59'999'600us), "1:00.000");
  EXPECT_EQ(format_time(-500ms), "-0:00.500");
}

}  // namespace
}  // namespace medit
