#include <cmath>
#include <format>

#include "medit/eval/reward/reward.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

Reward score_completion(std::string_view completion, std::string_view reference_json,
                        std::optional<double> duration_seconds = {},
                        const RewardSettings& settings = {}) {
  return RewardReference{parse_cut_list(reference_json, "reference.json"), duration_seconds}
      .compute_reward(completion, settings);
}

using CutTimes = std::vector<std::array<double, 2>>;

std::string format_cut_times(const CutTimes& cuts) { return std::format("{}", cuts); }

/// Returns random cuts that resemble an annotator's edit of an 800 s video.
CutTimes make_typical_edit(test::Rng& rng) {
  CutTimes cuts;
  for (double start_seconds = rng.generate_integer(0, 60);
       cuts.size() < 3 || !rng.generate_bool(8);) {
    const double end_seconds = start_seconds + rng.generate_integer(20, 200) / 10.0;
    if (end_seconds > 800) break;
    cuts.push_back({start_seconds, end_seconds});
    start_seconds = end_seconds + rng.generate_integer(20, 80);
  }
  return cuts;
}

/// Returns random cuts that may overlap or repeat. If `allow_invalid_cuts` is set, they may also be
/// reversed or out of range.
CutTimes make_arbitrary_edit(test::Rng& rng, bool allow_invalid_cuts) {
  CutTimes cuts(rng.generate_integer(1, 8));
  for (auto& [start_seconds, end_seconds] : cuts) {
    start_seconds = rng.generate_integer(allow_invalid_cuts ? -2 : 0, allow_invalid_cuts ? 12 : 9);
    end_seconds = start_seconds + rng.generate_integer(allow_invalid_cuts ? -2 : 1, 4);
  }
  return cuts;
}

TEST(the_reward_is_the_weighted_mean_of_coverage_and_cut_f1) {
  // The intersection is 16 s and the union is 40 s. One of the 3 predicted cuts matches one of the
  // 2 reference cuts.
  const char* completion = "[[0, 12], [24, 40], [50, 58]]";
  const char* reference_json = "[[0, 10], [20, 30]]";
  const Reward reward = score_completion(completion, reference_json);
  EXPECT_EQ(reward.coverage, 0.4);
  EXPECT_EQ(reward.cut_f1, 0.4);
  EXPECT_EQ(score_completion(completion, reference_json, {}, {.iou_threshold = 0.3}).cut_f1, 0.8);
  EXPECT(std::abs(score_completion(completion, reference_json, {}, {1, 3, 0.3}).total - 0.7) <
         1e-12);
}

TEST(completion_without_valid_cuts_scores_zero) {
  for (const char* completion : {"", "[]", "No idea", "[[9, 4]]", "<think>[[4, 9]]",
                                 "<think>[[4, 9]]</think>", "Sorry, I cannot see seconds 4 to 9."})
    EXPECT_EQ(score_completion(completion, "[[4, 9]]").total, 0.0);
}

TEST(surrounding_text_and_whitespace_do_not_reduce_the_reward) {
  for (const char* completion : {"0:04 - 0:09: the dog looks sorry", "[[4\u202Fs,\u00A09]]",
                                 "0:04 - 0:09, as I cannot resist it",
                                 R"([{"start": 4, "end": 9, "rationale": "a </think> b"}])"})
    EXPECT_EQ(score_completion(completion, "[[4, 9]]").total, 1.0);
}

TEST(invalid_cut_counts_as_unmatched) {
  for (const char* invalid_cut :
       {"[30, 20]", "[4, 9]", "[100, 110]", "[-5, 2]", "[7, 7]", R"({"start": "x", "end": 1})",
        "[12, null]", R"(["x", "y"])", R"({"start": 3})", "[1, 2, 3]"}) {
    for (const std::string& completion :
         {std::format("[[4, 9], {}]", invalid_cut), std::format("[{}, [4, 9]]", invalid_cut)}) {
      const Reward reward = score_completion(completion, "[[4, 9]]", 100);
      EXPECT_EQ(reward.coverage, 1.0);
      EXPECT_EQ(reward.cut_f1, 2.0 / 3);
    }
  }
  EXPECT_EQ(score_completion("[[90, 190]]", "[[90, 100]]", 100).total, 0.05);
  EXPECT_EQ(score_completion("[[0, 10], [0, 10]]", "[[0, 10], [1, 10]]").cut_f1, 0.5);
}

TEST(invalid_references_and_settings_are_rejected) {
  EXPECT_ERROR(score_completion("", "[]"), "reference.json: the reference has no cuts");
  EXPECT_ERROR(score_completion("", "[[1, 2], [4, 3]]"), "reference.json: cut 2: end time");
  EXPECT_ERROR(score_completion("", "[[40, 50]]", 30),
               "cut 1: start time 0:40.000 is not less than the video duration 0:30.000");
  EXPECT_ERROR(score_completion("", R"({"model": "m", "segments": [[1, 2], ["a", "b"]]})"),
               "cut 2: the start or end time cannot be parsed");
  EXPECT_ERROR(score_completion("", "[[1, 2]]", 0), "the duration must be positive, not 0");
  EXPECT_ERROR((RewardSettings{0, 0, 0.5}.validate_values()), "must not both be zero");
  EXPECT_ERROR((RewardSettings{1, 1, NAN}.validate_values()), "the threshold must be");
}

TEST(reward_is_in_the_unit_interval_and_the_reference_scores_one) {
  test::Rng rng{7};
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const std::string reference_json = format_cut_times(make_arbitrary_edit(rng, false));
    const RewardSettings settings{rng.generate_integer(0, 9) / 3.0,
                                  rng.generate_integer(1, 9) / 7.0,
                                  rng.generate_integer(0, 10) / 10.0};
    const auto duration_seconds = rng.generate_bool(2) ? std::optional{10.0} : std::nullopt;
    std::string completion = format_cut_times(make_arbitrary_edit(rng, true));
    if (rng.generate_bool(3))
      completion[rng.generate_integer<std::size_t>(0, completion.size() - 1)] =
          static_cast<char>(rng.generate_integer(0, 255));
    const Reward reward = score_completion(completion, reference_json, duration_seconds, settings);
    for (const double value : {reward.coverage, reward.cut_f1, reward.total})
      EXPECT(value >= 0 && value <= 1);
    EXPECT_EQ(score_completion(reference_json, reference_json, duration_seconds, settings).total,
              1.0);
  }
}

TEST(degenerate_edits_score_lower_than_an_approximate_edit) {
  test::Rng rng{8};
  for (int iteration = 0; iteration < 100; ++iteration) {
    const CutTimes reference_cuts = make_typical_edit(rng);
    CutTimes approximate_cuts;
    CutTimes subdivided_cuts;
    CutTimes periodic_cuts;
    for (const auto& [start_seconds, end_seconds] : reference_cuts) {
      const auto generate_jitter = [&, duration_seconds = end_seconds - start_seconds] {
        return duration_seconds * rng.generate_integer(-15, 15) / 100;
      };
      approximate_cuts.push_back(
          {std::abs(start_seconds + generate_jitter()), end_seconds + generate_jitter()});
      const double slice_duration = (end_seconds - start_seconds) / 50;
      for (int slice_index = 0; slice_index < 50; ++slice_index)
        subdivided_cuts.push_back({start_seconds + slice_index * slice_duration,
                                   start_seconds + (slice_index + 1) * slice_duration});
    }
    for (int second = 0; second < 800; second += 2)
      periodic_cuts.push_back({1.0 * second, second + 1.0});
    const auto compute_total_reward = [&](const CutTimes& cuts) {
      return score_completion(format_cut_times(cuts), format_cut_times(reference_cuts), 800).total;
    };
    for (const CutTimes& degenerate_cuts : {CutTimes{{0, 800}}, subdivided_cuts, periodic_cuts})
      EXPECT(compute_total_reward(degenerate_cuts) + 0.2 < compute_total_reward(approximate_cuts));
  }
}

}  // namespace
}  // namespace medit
