#include "medit/eval/statistics.h"

#include "support/check.h"

namespace medit {
namespace {

TEST(standard_error_requires_two_values) {
  EXPECT(!compute_standard_error({}));
  EXPECT(!compute_standard_error({1}));
  EXPECT_EQ(compute_standard_error({1, 3}).value_or(0), 1.0);
}

}  // namespace
}  // namespace medit
