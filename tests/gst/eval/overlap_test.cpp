#include "medit/eval/reward/overlap.h"
#include "support/check.h"

namespace medit {
namespace {

TEST(iou_is_exact_for_frame_times_with_fractional_nanoseconds) {
  for (const FrameRate rate : {FrameRate{30}, FrameRate{24}, FrameRate{30000, 1001}}) {
    for (int first_frame_index = 0; first_frame_index < 30; ++first_frame_index) {
      const auto make_edit = [&](int frame_count) {
        return ScoredEdit{{{rate.convert_frames_to_time(first_frame_index),
                            rate.convert_frames_to_time(first_frame_index + frame_count)}},
                          0,
                          rate};
      };
      const Overlap overlap{make_edit(7), make_edit(10)};
      EXPECT(overlap.get_iou().is_at_least({7, 10}) &&
             Fraction{7, 10}.is_at_least(overlap.get_iou()));
    }
  }
  EXPECT(!Overlap{{{{0s, 7s - 1ns}}, 0}, {{{0s, 10s}}, 0}}.get_iou().is_at_least({7, 10}));
}

TEST(matching_is_greedy_and_not_optimal) {
  // The pair with the highest IoU uses two cuts that an optimal matching would put in two matches.
  const Overlap overlap{{{{0s, 10s}, {0s, 3s}}, 0}, {{{0s, 9s}, {6s, 10s}}, 0}};
  EXPECT_EQ(overlap.get_cut_f1({3, 10}), 0.5);
}

TEST(order_agreement_requires_two_matches) {
  const ScoredEdit reference{{{0s, 1s}, {2s, 3s}, {4s, 5s}}, 0};
  EXPECT_EQ(
      Overlap{{{{2s, 3s}, {0s, 1s}, {4s, 5s}}, 0}, reference}.get_order_agreement().value_or(0),
      2.0 / 3);
  EXPECT(!Overlap{{{{0s, 5s}}, 0}, reference}.get_order_agreement());
}

}  // namespace
}  // namespace medit
