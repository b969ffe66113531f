#include <algorithm>
#include <array>

#include "medit/codec/hevc/hevc.h"

namespace medit::hevc {
namespace {

class HevcParser final : public BitstreamParser {
 public:
  void set_caps(Caps caps) override {
    const DecoderConfigRecord record = parse_config_record(caps);
    nal_length_size_ = record.nal_length_size;
    for (const Bytes& unit : record.units) store_parameter_set(unit);
    caps_ = parser_.get_last_sps()
                ? apply_color_codes(std::move(caps),
                                    get_sequence_format(*parser_.get_last_sps()).color_codes)
                : caps;
  }

  ParsedPacketInfo parse_packet(ByteView packet_bytes, bool /*has_keyframe_flag*/) override {
    const NalPacket nal_packet = check_nal_packet(packet_bytes, nal_length_size_);
    if (!nal_packet.corruption_reason.empty())
      return {.corruption_reason = nal_packet.corruption_reason};

    ParsedPacketInfo packet_info{.is_reference = false, .is_frame = false};
    referenced_keys_.clear();
    for (const ByteView unit : nal_packet.units) {
      if (get_nal_type(unit) >= kMinDolbyVisionNalType) {
        packet_info.dropped_feature = "the Dolby Vision metadata";
      } else if (!is_base_layer(unit)) {
        packet_info.dropped_feature = "the video's enhancement layer";
      } else if (is_slice(unit)) {
        if (!parse_slice_header(unit, packet_info))
          return {.corruption_reason = kInvalidSliceHeaderReason};
      } else if (get_nal_type(unit) == kSeiNalType && is_hdr10_plus_sei(unit)) {
        packet_info.dropped_feature = "the HDR10+ metadata of re-encoded frames";
      } else if (store_parameter_set(unit)) {
        packet_info.is_reference = true;
      }
    }
    if (packet_info.is_frame)
      packet_info.parameter_sets = parameter_sets_.get_active_sets(referenced_keys_);
    return packet_info;
  }

 private:
  /// Stores `unit` and returns true if it is a valid parameter set.
  bool store_parameter_set(ByteView unit) {
    const auto key = is_parameter_set(unit) ? parser_.parse_unit(unit) : std::nullopt;
    if (key) parameter_sets_.store_unit(*key, unit);
    if (key && key->nal_type == kSpsNalType) vps_ids_.at(key->id) = unit[kNalHeaderSize] >> 4;
    return key.has_value();
  }

  static bool is_hdr10_plus_sei(ByteView unit) {
    constexpr std::array<std::uint8_t, 6> kItuT35Header{0xB5, 0x00, 0x3C, 0x00, 0x01, 0x04};
    return std::ranges::contains_subrange(unit, kItuT35Header);
  }

  /// Updates `packet_info` from the slice header in `unit`. Returns false if the header is invalid.
  bool parse_slice_header(ByteView unit, ParsedPacketInfo& packet_info) {
    if (unit.size() < kNalHeaderSize + 2 ||
        (unit[kNalHeaderSize] == 0 && unit[kNalHeaderSize + 1] == 0))
      return false;
    Bytes rbsp_prefix = unescape_nal_prefix(unit);
    rbsp_prefix.resize(rbsp_prefix.size() + 4, 0xFF);
    BitReader reader{rbsp_prefix};
    reader.skip_bits(get_pps_id_bit_offset(unit));
    const Key pps_key{kPpsNalType, reader.read_ue()};
    if (!parameter_sets_.contains(pps_key)) return false;

    const GstH265SPS& sps = parser_.get_referenced_sps(pps_key.id);
    if (!sps.valid) return false;
    if (referenced_keys_.empty())
      referenced_keys_ = {{kVpsNalType, vps_ids_.at(sps.id)}, {kSpsNalType, sps.id}};
    if (std::ranges::count(referenced_keys_, pps_key) == 0) referenced_keys_.push_back(pps_key);
    // Higher temporal sub-layers may reference a sub-layer non-reference picture, so such a picture
    // is disposable only in the highest sub-layer.
    const bool is_disposable = !is_random_access_slice(unit) && get_nal_type(unit) % 2 == 0 &&
                               unit[1] > sps.max_sub_layers_minus1;
    packet_info.is_reference = packet_info.is_reference || !is_disposable;
    packet_info.is_frame = true;
    if (is_random_access_slice(unit))
      packet_info.random_access_type = GST_H265_IS_NAL_TYPE_IDR(get_nal_type(unit))
                                           ? RandomAccessType::closed_gop
                                           : RandomAccessType::cra;
    return true;
  }

  ParameterSetParser parser_;
  unsigned nal_length_size_ = 4;
  ParameterSets parameter_sets_;
  std::array<unsigned, GST_H265_MAX_SPS_COUNT> vps_ids_{};  // The VPS ID for each SPS ID.
  std::vector<Key> referenced_keys_;  // The sets that the current packet uses.
};

}  // namespace

std::unique_ptr<BitstreamParser> make_parser() { return std::make_unique<HevcParser>(); }

}  // namespace medit::hevc
