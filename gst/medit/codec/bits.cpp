#include "medit/codec/bits.h"

#include <bit>

#include "medit/util/error.h"

namespace medit {

void BitReader::skip_bits(std::size_t bit_count) {
  if (bit_count > get_remaining_bit_count()) {
    throw Error{ErrorCode::corrupt_stream,
                "truncated bitstream header: need {} bits at bit offset {}, {} remain", bit_count,
                bit_offset_, get_remaining_bit_count()};
  }
  bit_offset_ += bit_count;
}

std::uint32_t BitReader::read_bits(unsigned bit_count) {
  std::size_t bit_index = bit_offset_;
  skip_bits(bit_count);
  std::uint32_t value = 0;
  for (; bit_index < bit_offset_; ++bit_index)
    value = value << 1 | (bytes_[bit_index / 8] >> (7 - bit_index % 8) & 1);
  return value;
}

std::uint32_t BitReader::read_ue() {
  unsigned leading_zero_count = 0;
  while (!read_flag()) {
    if (++leading_zero_count > 31) {
      throw Error{ErrorCode::corrupt_stream,
                  "invalid bitstream header: the Exp-Golomb code at bit offset {} has more than 31 "
                  "leading zeros",
                  bit_offset_ - leading_zero_count};
    }
  }
  return (1U << leading_zero_count) - 1 + read_bits(leading_zero_count);
}

ByteView BitReader::read_bytes(std::size_t byte_count) {
  const std::size_t byte_offset = bit_offset_ / 8;
  skip_bits(byte_count * 8);
  return bytes_.subspan(byte_offset, byte_count);
}

bool BitWriter::write_flag(bool value) {
  if (free_bit_count_ == 0) {
    bytes_.push_back(0);
    free_bit_count_ = 8;
  }
  bytes_.back() |= static_cast<unsigned>(value) << --free_bit_count_;
  return value;
}

void BitWriter::write_bits(std::uint32_t value, unsigned bit_count) {
  while (bit_count-- > 0) write_flag((value >> bit_count & 1) != 0);
}

void BitWriter::write_ue(std::uint32_t value) {
  const auto bit_count = static_cast<unsigned>(std::bit_width(value + 1));
  write_bits(0, bit_count - 1);
  write_bits(value + 1, bit_count);
}

void BitWriter::copy_bits(BitReader& reader, std::size_t bit_count) {
  while (bit_count-- > 0) write_flag(reader.read_flag());
}

void BitWriter::write_bytes(ByteView bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void BitWriter::write_trailing_bits() {
  write_flag(true);
  free_bit_count_ = 0;
}

std::size_t count_payload_bits(ByteView bytes) {
  while (!bytes.empty() && bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  return bytes.empty() ? 0 : bytes.size() * 8 - std::countr_zero(bytes.back()) - 1;
}

}  // namespace medit
