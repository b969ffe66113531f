#pragma once

#include <gst/codecparsers/gsth265parser.h>

#include "medit/codec/nal.h"
#include "medit/codec/parameter_sets.h"

/// HEVC bitstream definitions that the parser and the splicer share.
namespace medit::hevc {

using Key = ParameterSets::Key;

inline constexpr unsigned kVpsNalType = GST_H265_NAL_VPS;
inline constexpr unsigned kSpsNalType = GST_H265_NAL_SPS;
inline constexpr unsigned kPpsNalType = GST_H265_NAL_PPS;
inline constexpr unsigned kSeiNalType = GST_H265_NAL_PREFIX_SEI;
inline constexpr unsigned kMinDolbyVisionNalType = 62;
inline constexpr std::size_t kNalHeaderSize = 2;

inline unsigned get_nal_type(ByteView unit) { return unit[0] >> 1 & 0x3F; }

inline bool is_base_layer(ByteView unit) {
  return unit.size() >= kNalHeaderSize && (unit[0] & 1) == 0 && unit[1] < 8;
}

inline bool is_parameter_set(ByteView unit) {
  return get_nal_type(unit) >= kVpsNalType && get_nal_type(unit) <= kPpsNalType;
}

inline bool is_slice(ByteView unit) { return get_nal_type(unit) <= GST_H265_NAL_SLICE_CRA_NUT; }

inline bool is_random_access_slice(ByteView slice) {
  return GST_H265_IS_NAL_TYPE_IRAP(get_nal_type(slice));
}

/// Returns the bit offset of slice_pic_parameter_set_id in `slice`. It follows the NAL unit header
/// and one flag, or two flags in an IRAP picture.
inline std::size_t get_pps_id_bit_offset(ByteView slice) {
  return kNalHeaderSize * 8 + (is_random_access_slice(slice) ? 2 : 1);
}

/// The SPS fields that must be equal in all sequences of one sample description.
struct SequenceFormat {
  int width = 0;
  int height = 0;
  unsigned chroma_format_idc = 0;
  unsigned luma_bit_depth = 0;
  unsigned chroma_bit_depth = 0;
  ColorCodes color_codes;
  bool is_field_coded = false;

  bool operator==(const SequenceFormat&) const = default;
};

[[nodiscard]] SequenceFormat get_sequence_format(const GstH265SPS& sps);

/// Parses parameter sets with GStreamer's H.265 parser, and retains them.
class ParameterSetParser {
 public:
  /// Returns the key of the parameter set `unit`, or nullopt if it is invalid.
  std::optional<Key> parse_unit(ByteView unit);

  [[nodiscard]] const GstH265SPS* get_last_sps() const { return gst_parser_->last_sps; }
  /// Returns the SPS that the PPS with `pps_id` references.
  [[nodiscard]] const GstH265SPS& get_referenced_sps(unsigned pps_id) const {
    return gst_parser_->sps[gst_parser_->pps[pps_id].sps_id];
  }

 private:
  std::unique_ptr<GstH265Parser, decltype(&gst_h265_parser_free)> gst_parser_{gst_h265_parser_new(),
                                                                              gst_h265_parser_free};
};

/// An HEVCDecoderConfigurationRecord (hvcC).
struct DecoderConfigRecord {
  static constexpr std::size_t kHeaderSize = 22;
  static constexpr std::size_t kLevelByteOffset = 12;

  Bytes header;  ///< The fixed-size fields that precede the NAL unit arrays.
  unsigned nal_length_size = 4;
  std::vector<Bytes> units;
};

/// Parses the `codec_data` of `caps`, keeping only base-layer NAL units. Returns an empty record if
/// they have no `codec_data`.
[[nodiscard]] DecoderConfigRecord parse_config_record(const Caps& caps);

[[nodiscard]] std::unique_ptr<BitstreamParser> make_parser();
[[nodiscard]] std::unique_ptr<BitstreamSplicer> make_splicer();

}  // namespace medit::hevc
