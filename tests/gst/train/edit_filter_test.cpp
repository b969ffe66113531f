#include "medit/train/edit_filter.h"

#include "support/check.h"

namespace medit {
namespace {

std::string get_rejection_reasons(std::string_view cuts_json, Time video_duration = 600s,
                                  const EditFilter& filter = {}) {
  const CutList cut_list = parse_cut_list(cuts_json, "edit.json", {.is_prediction = true});
  return test::join_strings(filter.find_rejection_reasons(cut_list, video_duration), "\n");
}

TEST(edit_within_limits_is_accepted) {
  EXPECT_EQ(get_rejection_reasons("[[570, 600.9], [10, 40], [39.95, 50]]"), "");
  EXPECT_EQ(get_rejection_reasons("[[1, 2], [5, 7]]", 12s), "");
}

TEST(each_violated_limit_is_reported) {
  EXPECT_CONTAINS(get_rejection_reasons("[[10, 40], [90, 60]]"), "cut 2: end time");
  EXPECT_CONTAINS(get_rejection_reasons("[[10, 40], [590, 602]]"), "cut 2 extends past the end");
  EXPECT_CONTAINS(get_rejection_reasons("[[10, 40], [50, 50.1]]"), "cut 2 is shorter than 0.25 s");
  EXPECT_CONTAINS(get_rejection_reasons("[[10, 40], [80, 90], [30, 50]]"), "overlap");
  EXPECT_CONTAINS(get_rejection_reasons("[[10, 40], [40, 70]]"), "too few cuts");
  EXPECT_CONTAINS(get_rejection_reasons("[[10, 20], [40, 50]]"), "too short");
  EXPECT_CONTAINS(get_rejection_reasons("[[0, 200], [300, 500]]"), "too long");
  EXPECT_CONTAINS(get_rejection_reasons("[[0, 5], [6, 12]]", 12s), "too long");
  EXPECT_CONTAINS(get_rejection_reasons("[[1, 2], [5, 7]]", 12s, {.min_duration = 4s}),
                  "too short");
  EXPECT_CONTAINS(get_rejection_reasons("[[1, 2], [5, 7], [8, 9]]", 12s, {.max_cut_count = 2}),
                  "too many cuts");
}

}  // namespace
}  // namespace medit
