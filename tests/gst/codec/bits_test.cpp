#include "medit/codec/bits.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

TEST(exp_golomb_codes_match_the_specification) {
  BitWriter writer;
  for (const unsigned value : {0, 1, 2, 3}) writer.write_ue(value);
  writer.write_trailing_bits();
  EXPECT_EQ(writer.take_bytes(), Bytes{0b1'010'011'0, 0b0100'1000});
}

TEST(written_fields_round_trip) {
  test::Rng rng{7};
  std::vector<unsigned> values(2000);
  BitWriter writer;
  for (unsigned& value : values) {
    value = rng.generate_integer(0U, 1U << rng.generate_integer(0, 30));
    writer.write_ue(value);
    writer.write_bits(value, 31);
  }
  const Bytes bytes = writer.take_bytes();
  BitReader reader{bytes};
  for (const unsigned value : values) {
    EXPECT_EQ(reader.read_ue(), value);
    EXPECT_EQ(reader.read_bits(31), value);
  }
}

TEST(truncated_or_overlong_field_throws) {
  const Bytes zero_bytes(8);
  EXPECT_ERROR(BitReader{zero_bytes}.skip_bits(65), "need 65 bits at bit offset 0, 64 remain");
  EXPECT_ERROR(BitReader{zero_bytes}.read_ue(), "more than 31 leading zeros");
}

}  // namespace
}  // namespace medit
