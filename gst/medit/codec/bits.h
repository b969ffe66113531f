#pragma once

#include <cstddef>
#include <cstdint>

#include "medit/gstutil/gst_ref.h"

namespace medit {

/// Reads bit fields, most significant bit first. Reading past the end throws an Error with
/// ErrorCode::corrupt_stream.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_{bytes} {}

  std::uint32_t read_bits(unsigned bit_count);
  bool read_flag() { return read_bits(1) != 0; }
  /// Reads an unsigned Exp-Golomb code, ue(v).
  std::uint32_t read_ue();
  void skip_bits(std::size_t bit_count);
  /// Returns a view of the next `byte_count` bytes. The reader must be byte-aligned.
  ByteView read_bytes(std::size_t byte_count);

  [[nodiscard]] std::size_t get_bit_offset() const { return bit_offset_; }
  [[nodiscard]] std::size_t get_remaining_bit_count() const {
    return bytes_.size() * 8 - bit_offset_;
  }

 private:
  ByteView bytes_;
  std::size_t bit_offset_ = 0;
};

/// Writes bit fields, most significant bit first.
class BitWriter {
 public:
  void write_bits(std::uint32_t value, unsigned bit_count);
  /// Writes one bit and returns `value`, so that the caller can branch on a presence flag.
  bool write_flag(bool value);
  /// Writes an unsigned Exp-Golomb code, ue(v).
  void write_ue(std::uint32_t value);
  /// Reads `bit_count` bits from `reader` and writes them.
  void copy_bits(BitReader& reader, std::size_t bit_count);
  /// Appends `bytes`. The writer must be byte-aligned.
  void write_bytes(ByteView bytes);
  /// Writes rbsp_trailing_bits: a stop bit of 1, then zero bits up to the next byte boundary.
  void write_trailing_bits();

  /// Moves the output out of the writer.
  [[nodiscard]] Bytes take_bytes() { return std::move(bytes_); }

 private:
  Bytes bytes_;
  unsigned free_bit_count_ = 0;  // The number of unused bits in the last byte.
};

/// Returns the number of bits in `bytes` that precede the stop bit of rbsp_trailing_bits.
[[nodiscard]] std::size_t count_payload_bits(ByteView bytes);

}  // namespace medit
