#include "medit/plan/sample_plan.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

/// Returns a 10 fps stream without reordering, with one packet for each character of `frame_types`:
/// K is a keyframe, R a reference frame, and b a non-reference frame.
PacketIndex make_packets(std::string_view frame_types) {
  PacketIndex packets;
  for (const char frame_type : frame_types)
    packets.push_back({.pts = std::ssize(packets) * 100ms,
                       .random_access_type = frame_type == 'K' ? RandomAccessType::closed_gop
                                                               : RandomAccessType::none,
                       .is_reference = frame_type != 'b'});
  return packets;
}

std::vector<Time> plan_frame_times(const PacketIndex& packets,
                                   const std::vector<Time>& sample_times, Time tolerance) {
  std::vector<Time> frame_times;
  for (const SampleRun& run : plan_samples(packets, sample_times, tolerance))
    frame_times.insert(frame_times.end(), run.frame_times.begin(), run.frame_times.end());
  return frame_times;
}

TEST(sample_moves_only_to_reduce_decoding_cost) {
  const PacketIndex packets = make_packets("KRbRbRbRbRbRbRbRbRbRbRKRbRbRbRbRbR");
  // The samples at 1 s, 2 s and 3 s move to the nearest reference frame, to the next keyframe, and
  // to the frame with the fewest references to decode, respectively.
  EXPECT_EQ(plan_frame_times(packets, {0s, 500ms, 1s, 2s, 3s}, 250ms),
            std::vector<Time>{0s, 500ms, 900ms, 2200ms, 2900ms});
  EXPECT_EQ(plan_frame_times(packets, {0s, 1050ms, 2060ms}, 0s), std::vector<Time>{0s, 1s, 2100ms});
}

TEST(long_duration_frame_is_selected_once) {
  const PacketIndex packets{{.pts = 0s, .random_access_type = RandomAccessType::closed_gop},
                            {.pts = 3500ms}};
  EXPECT_EQ(plan_frame_times(packets, {0s, 1s, 2s, 3s, 4s}, 250ms), std::vector<Time>{0s, 3500ms});
}

TEST(every_sample_is_within_a_quarter_of_the_interval) {
  test::Rng rng{1};
  for (int iteration = 0; iteration < 200; ++iteration) {
    std::string frame_types = "K";
    while (frame_types.size() < 300)
      frame_types += rng.generate_bool(30) ? 'K' : rng.choose_element(std::string_view{"Rbb"});
    const SamplingParams sampling_params{.frame_count = rng.generate_integer(1, 70)};
    const std::vector<Time> sample_times = compute_sample_times(sampling_params, 30s);
    const std::vector<Time> frame_times = plan_frame_times(
        make_packets(frame_types), sample_times, compute_sample_tolerance(sampling_params, 30s));
    EXPECT_EQ(frame_times.size(), sampling_params.frame_count);
    for (std::size_t i = 0; i < frame_times.size(); ++i)
      EXPECT(std::chrono::abs(frame_times[i] - sample_times[i]) <=
             Time{30s} / sampling_params.frame_count / 4 + 1ns);
  }
}

TEST(default_rate_is_reduced_to_fit_max_frame_count) {
  EXPECT_EQ(compute_sample_times({.max_frame_count = 500}, 12s).size(), 12);
  EXPECT_EQ(compute_sample_times({.max_frame_count = 500}, 824s).size(), 500);
  EXPECT_ERROR(compute_sample_times({.fps = 1000}, 1h), "sample count 3600000");
}

TEST(selector_selects_nearest_frames_and_every_frame_of_a_sampled_stream) {
  const auto select_frame_times = [](const std::vector<Time>& frame_times, Time frame_duration) {
    SampleSelector selector{1};
    std::vector<Time> selected_times;
    for (const Time pts : frame_times) {
      if (selector.select_frame({pts, pts + frame_duration})) selected_times.push_back(pts);
    }
    return selected_times;
  };
  EXPECT_EQ(select_frame_times({0s, 300ms, 600ms, 900ms, 1200ms, 1500ms, 1800ms, 2100ms}, 300ms),
            std::vector<Time>{0s, 900ms, 2100ms});
  const std::vector<Time> sampled_times{0s, 1250ms, 1750ms, 3250ms, 3750ms, 4750ms};
  EXPECT_EQ(select_frame_times(sampled_times, 33ms), sampled_times);
}

}  // namespace
}  // namespace medit
