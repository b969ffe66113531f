#pragma once

#include <string_view>
#include <vector>

#include "medit/codec/bits.h"
#include "medit/util/error.h"

/// Length-prefixed NAL units, as MP4 and Matroska store H.264 and HEVC.
namespace medit {

inline constexpr std::string_view kInvalidSliceHeaderReason = "invalid slice header";

struct NalPacket {
  std::vector<ByteView> units;         ///< The NAL units, none of which is empty.
  std::string_view corruption_reason;  ///< The detected corruption, or an empty string.
};

/// Splits `packet` into NAL units, each of which has a length prefix of `nal_length_size` bytes. It
/// stops and sets `corruption_reason` at the first invalid length or forbidden_zero_bit.
[[nodiscard]] NalPacket split_nal_packet(ByteView packet, unsigned nal_length_size);

/// Calls split_nal_packet(), and also scans each unit for the zero-filled ranges that a failed
/// download or a disk error leaves. Trailing zeros are accepted, because they may be padding.
[[nodiscard]] NalPacket check_nal_packet(ByteView packet, unsigned nal_length_size);

/// Splits the input packets of a BitstreamSplicer. `parse_config_record` returns the decoder
/// configuration record in a packet's caps, which specifies the size of the length prefix.
template <auto parse_config_record>
class NalPacketSplitter {
 public:
  /// Stores and returns the parameter sets in `encoder_caps`. They become part of the output's
  /// sample description, so every re-encoded packet must use the same sets.
  const std::vector<Bytes>& store_encoder_parameter_sets(const Caps& encoder_caps) {
    return encoder_parameter_sets_ = parse_config_record(encoder_caps).units;
  }

  /// Returns the NAL units of `packet`. Throws if `is_encoded` is true and the parameter sets in
  /// `caps` differ from the stored ones.
  [[nodiscard]] std::vector<ByteView> split_packet(ByteView packet, const Caps& caps,
                                                   bool is_encoded) {
    if (caps.get() != last_caps_.get()) {
      last_caps_ = caps;
      const auto record = parse_config_record(caps);
      nal_length_size_ = record.nal_length_size;
      if (is_encoded && record.units != encoder_parameter_sets_)
        throw Error{ErrorCode::encode_failed,
                    "the encoder changed its parameter sets between boundary segments"};
    }
    return split_nal_packet(packet, nal_length_size_).units;
  }

  /// Returns the size in bytes of the length prefixes in the last packet that was split.
  [[nodiscard]] unsigned get_nal_length_size() const { return nal_length_size_; }

 private:
  std::vector<Bytes> encoder_parameter_sets_;
  Caps last_caps_;
  unsigned nal_length_size_ = 4;
};

/// Concatenates `units` into a packet with 4-byte length prefixes.
[[nodiscard]] Buffer join_nal_units(const std::vector<ByteView>& units);

/// Reads `unit_count` NAL units with 16-bit length prefixes from a decoder configuration record,
/// and returns those that are not empty.
[[nodiscard]] std::vector<ByteView> read_record_units(BitReader& reader, unsigned unit_count);
/// Writes `unit` with a 16-bit length prefix to a decoder configuration record.
void write_record_unit(BitWriter& writer, ByteView unit);

/// Removes the emulation prevention bytes from `unit`.
[[nodiscard]] Bytes unescape_nal(ByteView unit);
/// Inserts emulation prevention bytes into `rbsp`, so that it contains no start code.
[[nodiscard]] Bytes escape_nal(ByteView rbsp);

/// Unescapes the first 32 bytes of `unit`, which contain the first fields of a slice header.
[[nodiscard]] Bytes unescape_nal_prefix(ByteView unit);

/// Returns `unit` with the Exp-Golomb code at `bit_offset` of its unescaped data set to `value`. In
/// a slice, the new code must be longer than the old one by a multiple of 8 bits, or by 0, so that
/// the slice data stays byte-aligned.
[[nodiscard]] Bytes replace_ue(ByteView unit, std::size_t bit_offset, unsigned value);

struct SeiMessage {
  std::size_t payload_type = 0;
  Bytes payload;
};

/// Returns the messages that precede the first truncated one. `sei_body` is an SEI NAL unit without
/// its header.
[[nodiscard]] std::vector<SeiMessage> parse_sei_messages(ByteView sei_body);
/// Returns an escaped SEI NAL unit that consists of `header` and `messages`.
[[nodiscard]] Bytes make_sei_unit(ByteView header, const std::vector<SeiMessage>& messages);

}  // namespace medit
