#include <algorithm>

#include "medit/codec/nal.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

Bytes generate_sparse_bytes(test::Rng& rng) {
  Bytes bytes(rng.generate_integer(1, 40));
  for (auto& byte : bytes) byte = rng.generate_bool(3) ? rng.generate_integer(1, 4) : 0;
  return bytes;
}

TEST(escaped_unit_contains_no_start_code_and_round_trips) {
  test::Rng rng{8};
  for (int i = 0; i < 3000; ++i) {
    Bytes rbsp = generate_sparse_bytes(rng);
    rbsp.push_back(0x80);
    const Bytes unit = escape_nal(rbsp);
    EXPECT_EQ(unescape_nal(unit), rbsp);
    for (std::size_t offset = 2; offset < unit.size(); ++offset) {
      EXPECT(unit[offset - 2] != 0 || unit[offset - 1] != 0 || unit[offset] > 2);
    }
  }
}

TEST(exp_golomb_code_of_any_length_is_replaced) {
  const auto make_unit = [](unsigned value) {
    BitWriter writer;
    writer.write_bits(0x41, 9);
    writer.write_ue(value);
    writer.write_bits(0, 27);
    writer.write_trailing_bits();
    return escape_nal(writer.take_bytes());
  };
  for (unsigned value = 0; value < 300; ++value)
    EXPECT_EQ(replace_ue(make_unit(value % 7), 9, value), make_unit(value));
}

TEST(sei_messages_round_trip) {
  const Bytes unit = make_sei_unit(Bytes{6}, {{5, Bytes(300)}, {260, {1}}});
  const auto messages = parse_sei_messages(ByteView{unit}.subspan(1));
  EXPECT_EQ(messages.size(), 2);
  EXPECT_EQ(messages[0].payload, Bytes(300));
  EXPECT_EQ(messages[1].payload_type, 260);
}

TEST(join_and_split_round_trip) {
  const Bytes first_unit{0x65, 1, 2};
  const Bytes second_unit{0x41};
  const Buffer packet = join_nal_units({first_unit, second_unit});
  const MappedBuffer mapped_buffer{packet.get()};
  const NalPacket nal_packet = check_nal_packet(mapped_buffer.get_bytes(), 4);
  EXPECT_EQ(nal_packet.corruption_reason, "");
  EXPECT_EQ(nal_packet.units.size(), 2);
  EXPECT(std::ranges::equal(nal_packet.units[0], first_unit) &&
         std::ranges::equal(nal_packet.units[1], second_unit));
}

TEST(corruption_is_distinguished_from_trailing_zero_padding) {
  EXPECT_CONTAINS(check_nal_packet(Bytes{9, 0x65, 1}, 1).corruption_reason,
                  "invalid NAL unit length");
  EXPECT_CONTAINS(check_nal_packet(Bytes{0, 0, 0, 0, 0}, 1).corruption_reason,
                  "invalid NAL unit length");
  EXPECT_CONTAINS(check_nal_packet(Bytes{9, 0x65, 0, 0, 0, 0, 0, 0, 0, 1}, 1).corruption_reason,
                  "zero-filled");
  EXPECT_EQ(check_nal_packet(Bytes{9, 0x65, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 1).corruption_reason,
            "");
}

TEST(units_of_a_random_packet_are_within_its_bounds) {
  test::Rng rng{9};
  for (int i = 0; i < 5000; ++i) {
    const Bytes packet = generate_sparse_bytes(rng);
    for (const ByteView unit : check_nal_packet(packet, rng.generate_integer(1, 4)).units) {
      EXPECT(!unit.empty() && &unit.front() > &packet.front() && &unit.back() <= &packet.back());
    }
  }
}

}  // namespace
}  // namespace medit
