#pragma once

#include "medit/codec/h264/sps.h"
#include "medit/codec/nal.h"
#include "medit/codec/parameter_sets.h"

/// H.264 bitstream definitions that the parser and the splicer share.
namespace medit::h264 {

inline constexpr unsigned kSpsNalType = GST_H264_NAL_SPS;
inline constexpr unsigned kPpsNalType = GST_H264_NAL_PPS;

inline unsigned get_nal_type(ByteView unit) { return unit[0] & 0x1F; }

inline bool is_parameter_set(ByteView unit) {
  return get_nal_type(unit) == kSpsNalType || get_nal_type(unit) == kPpsNalType;
}

inline bool is_slice(ByteView unit) {
  const unsigned nal_type = get_nal_type(unit);
  return nal_type == GST_H264_NAL_SLICE || nal_type == GST_H264_NAL_SLICE_DPA ||
         nal_type == GST_H264_NAL_SLICE_IDR;
}

/// Returns the NAL unit type and the ID of `unit`, which must be an SPS or a PPS.
[[nodiscard]] ParameterSets::Key parse_parameter_set_key(ByteView unit);

/// An AVCDecoderConfigurationRecord (avcC).
struct DecoderConfigRecord {
  unsigned nal_length_size = 4;
  std::vector<Bytes> units;  ///< The parameter sets. Every SPS precedes every PPS.
};

/// Parses the `codec_data` of `caps`. Returns an empty record if they have none.
[[nodiscard]] DecoderConfigRecord parse_config_record(const Caps& caps);

/// Returns an SEI NAL unit with the message of `packet` that contains the x264 version, or an empty
/// vector if there is none. Decoders need the version to decode 4:4:4 from old x264 versions. Other
/// user data is not extracted, because cameras store timestamps and GPS locations in it.
[[nodiscard]] Bytes extract_x264_version_sei(const Sample& packet);
/// Inserts `unit`, unless it is empty, before the first slice of `units`.
void insert_unit_before_slices(std::vector<ByteView>& units, ByteView unit);

[[nodiscard]] std::unique_ptr<BitstreamParser> make_parser();
[[nodiscard]] std::unique_ptr<BitstreamSplicer> make_splicer();

}  // namespace medit::h264
