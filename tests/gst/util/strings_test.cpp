#include "medit/util/strings.h"
#include "support/check.h"

namespace medit {
namespace {

TEST(format_number_uses_fixed_notation_for_moderate_magnitudes) {
  EXPECT_EQ(format_number(100000), "100000");
  EXPECT_EQ(format_number(0.0001), "0.0001");
  EXPECT_EQ(format_number(0), "0");
  EXPECT_EQ(format_number(0.1), "0.1");
  EXPECT_EQ(format_number(-2.5), "-2.5");
}

TEST(format_number_uses_scientific_notation_for_extreme_magnitudes) {
  EXPECT_EQ(format_number(1e-5), "1e-05");
  EXPECT_EQ(format_number(1e16), "1e+16");
}

}  // namespace
}  // namespace medit
