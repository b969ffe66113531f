#include "medit/codec/nal.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

namespace medit {
namespace {

constexpr std::uint8_t kEmulationPreventionByte = 3;

std::size_t count_trailing_zero_bytes(ByteView bytes) {
  const auto reversed_bytes = bytes | std::views::reverse;
  return std::ranges::find_if(reversed_bytes, std::identity{}) - reversed_bytes.begin();
}

/// Returns whether `unit` has a 32-bit zero word at an offset that is a multiple of 4. A valid NAL
/// unit never has 3 consecutive zero bytes, and any run of 7 or more contains such a word.
bool has_zero_word(ByteView unit) {
  std::uint32_t word = 0;
  for (std::size_t byte_offset = 0; byte_offset + sizeof word <= unit.size();
       byte_offset += sizeof word) {
    std::memcpy(&word, &unit[byte_offset], sizeof word);
    if (word == 0) return true;
  }
  return false;
}

}  // namespace

NalPacket split_nal_packet(ByteView packet, unsigned nal_length_size) {
  NalPacket nal_packet;
  while (!packet.empty()) {
    std::size_t unit_size = 0;
    const ByteView length_prefix =
        packet.first(std::min<std::size_t>(nal_length_size, packet.size()));
    for (const std::uint8_t byte : length_prefix) unit_size = unit_size << 8 | byte;
    if (unit_size == 0 && !nal_packet.units.empty() &&
        count_trailing_zero_bytes(packet) == packet.size())
      break;
    packet = packet.subspan(length_prefix.size());
    if (unit_size == 0 || unit_size > packet.size() || (packet[0] & 0x80) != 0) {
      nal_packet.corruption_reason = "invalid NAL unit length or header in a packet";
      break;
    }
    nal_packet.units.push_back(packet.first(unit_size));
    packet = packet.subspan(unit_size);
  }
  return nal_packet;
}

NalPacket check_nal_packet(ByteView packet, unsigned nal_length_size) {
  NalPacket nal_packet = split_nal_packet(packet, nal_length_size);
  for (const ByteView unit : nal_packet.units) {
    if (has_zero_word(unit.first(unit.size() - count_trailing_zero_bytes(unit))))
      nal_packet.corruption_reason = "a NAL unit contains a zero-filled range";
  }
  return nal_packet;
}

Buffer join_nal_units(const std::vector<ByteView>& units) {
  std::size_t packet_size = 0;
  for (const ByteView unit : units) packet_size += 4 + unit.size();
  auto* const packet_data = static_cast<std::uint8_t*>(g_malloc(packet_size));
  std::uint8_t* write_pointer = packet_data;
  for (const ByteView unit : units) {
    GST_WRITE_UINT32_BE(write_pointer, unit.size());
    write_pointer = std::ranges::copy(unit, write_pointer + 4).out;
  }
  return Buffer{gst_buffer_new_wrapped(packet_data, packet_size)};
}

std::vector<ByteView> read_record_units(BitReader& reader, unsigned unit_count) {
  std::vector<ByteView> units;
  while (unit_count-- > 0) {
    const ByteView unit = reader.read_bytes(reader.read_bits(16));
    if (!unit.empty()) units.push_back(unit);
  }
  return units;
}

void write_record_unit(BitWriter& writer, ByteView unit) {
  writer.write_bits(unit.size(), 16);
  writer.write_bytes(unit);
}

Bytes unescape_nal(ByteView unit) {
  Bytes rbsp;
  rbsp.reserve(unit.size());
  int zero_count = 0;
  for (const std::uint8_t byte : unit) {
    if (zero_count < 2 || byte != kEmulationPreventionByte) rbsp.push_back(byte);
    zero_count = byte == 0 ? zero_count + 1 : 0;
  }
  return rbsp;
}

Bytes escape_nal(ByteView rbsp) {
  Bytes unit;
  unit.reserve(rbsp.size());
  int zero_count = 0;
  for (const std::uint8_t byte : rbsp) {
    if (zero_count == 2 && byte <= kEmulationPreventionByte) {
      unit.push_back(kEmulationPreventionByte);
      zero_count = 0;
    }
    unit.push_back(byte);
    zero_count = byte == 0 ? zero_count + 1 : 0;
  }
  if (zero_count == 2) unit.push_back(kEmulationPreventionByte);
  return unit;
}

Bytes unescape_nal_prefix(ByteView unit) {
  constexpr std::size_t kPrefixSize = 32;
  return unescape_nal(unit.first(std::min(unit.size(), kPrefixSize)));
}

Bytes replace_ue(ByteView unit, std::size_t bit_offset, unsigned value) {
  const Bytes rbsp = unescape_nal(unit);
  BitReader reader{rbsp};
  BitWriter writer;
  writer.copy_bits(reader, bit_offset);
  const auto added_bit_count =
      2 * (std::bit_width(value + 1) - std::bit_width(reader.read_ue() + 1));
  writer.write_ue(value);
  if (added_bit_count % 8 == 0) {
    writer.copy_bits(reader, reader.get_remaining_bit_count() % 8);
    writer.write_bytes(reader.read_bytes(reader.get_remaining_bit_count() / 8));
  } else {
    writer.copy_bits(reader, count_payload_bits(rbsp) - reader.get_bit_offset());
    writer.write_trailing_bits();
  }
  return escape_nal(writer.take_bytes());
}

std::vector<SeiMessage> parse_sei_messages(ByteView sei_body) {
  const Bytes rbsp = unescape_nal(sei_body);
  ByteView remaining_bytes = rbsp;
  // Reads a payload type or size, which is the sum of any 0xFF bytes and the byte after them.
  const auto read_ff_coded_value = [&] {
    std::size_t sum = 0;
    for (bool has_more_bytes = true; has_more_bytes && !remaining_bytes.empty();
         remaining_bytes = remaining_bytes.subspan(1)) {
      sum += remaining_bytes[0];
      has_more_bytes = remaining_bytes[0] == 0xFF;
    }
    return sum;
  };
  std::vector<SeiMessage> messages;
  while (remaining_bytes.size() > 2) {
    const std::size_t payload_type = read_ff_coded_value();
    const std::size_t payload_size = read_ff_coded_value();
    if (payload_size > remaining_bytes.size()) break;
    messages.push_back(
        {payload_type, {remaining_bytes.begin(), remaining_bytes.first(payload_size).end()}});
    remaining_bytes = remaining_bytes.subspan(payload_size);
  }
  return messages;
}

Bytes make_sei_unit(ByteView header, const std::vector<SeiMessage>& messages) {
  BitWriter writer;
  writer.write_bytes(header);
  for (const SeiMessage& message : messages) {
    for (std::size_t value : {message.payload_type, message.payload.size()}) {
      for (; value >= 0xFF; value -= 0xFF) writer.write_bits(0xFF, 8);
      writer.write_bits(value, 8);
    }
    writer.write_bytes(message.payload);
  }
  writer.write_trailing_bits();
  return escape_nal(writer.take_bytes());
}

}  // namespace medit
