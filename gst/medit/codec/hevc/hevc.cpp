#include "medit/codec/hevc/hevc.h"

#include "medit/codec/descriptors.h"
#include "medit/gstutil/caps.h"

namespace medit::hevc {

SequenceFormat get_sequence_format(const GstH265SPS& sps) {
  const GstH265VUIParams& vui = sps.vui_params;
  const bool is_cropped = sps.conformance_window_flag;
  SequenceFormat format{is_cropped ? sps.crop_rect_width : sps.width,
                        is_cropped ? sps.crop_rect_height : sps.height, sps.chroma_format_idc,
                        sps.bit_depth_luma_minus8 + 8U, sps.bit_depth_chroma_minus8 + 8U};
  if (!sps.vui_parameters_present_flag) return format;
  if (vui.colour_description_present_flag)
    format.color_codes = {vui.colour_primaries, vui.transfer_characteristics,
                          vui.matrix_coefficients};
  format.color_codes.is_full_range = vui.video_full_range_flag;
  format.is_field_coded = vui.field_seq_flag;
  return format;
}

std::optional<Key> ParameterSetParser::parse_unit(ByteView unit) {
  GstH265NalUnit nal_unit{
      .type = static_cast<guint8>(get_nal_type(unit)),
      .temporal_id_plus1 = 1,
      .size = static_cast<guint>(unit.size()),
      .valid = TRUE,
      .data = const_cast<guint8*>(unit.data()),  // The parser does not modify it.
      .header_bytes = kNalHeaderSize};
  if (unit.size() <= kNalHeaderSize ||
      gst_h265_parser_parse_nal(gst_parser_.get(), &nal_unit) != GST_H265_PARSER_OK)
    return {};
  if (nal_unit.type == kVpsNalType) return Key{kVpsNalType, gst_parser_->last_vps->id};
  if (nal_unit.type == kPpsNalType) return Key{kPpsNalType, gst_parser_->last_pps->id};
  // gst_h265_parser_parse_nal() skips the VUI, so the SPS is parsed again with it.
  GstH265SPS sps;
  if (gst_h265_parser_parse_sps(gst_parser_.get(), &nal_unit, &sps, TRUE) != GST_H265_PARSER_OK)
    return {};
  return Key{kSpsNalType, sps.id};
}

DecoderConfigRecord parse_config_record(const Caps& caps) {
  DecoderConfigRecord record;
  if (!get_codec_data(caps)) return record;
  const MappedBuffer mapped_buffer{get_codec_data(caps)};
  BitReader reader{mapped_buffer.get_bytes()};
  const ByteView header = reader.read_bytes(DecoderConfigRecord::kHeaderSize);
  record.header.assign(header.begin(), header.end());
  record.nal_length_size = (header.back() & 3) + 1;
  for (unsigned array_count = reader.read_bits(8); array_count > 0; --array_count) {
    reader.skip_bits(8);
    for (const ByteView unit : read_record_units(reader, reader.read_bits(16))) {
      if (is_base_layer(unit)) record.units.emplace_back(unit.begin(), unit.end());
    }
  }
  return record;
}

}  // namespace medit::hevc

namespace medit {

const Codec kHevc{.name = "HEVC",
                  .media_type = "video/x-h265",
                  .packet_caps_string = "video/x-h265, stream-format={hvc1, hev1}, alignment=au",
                  .raw_caps_string =
                      "video/x-raw, format={I420, Y42B, Y444, I420_10LE, I422_10LE, "
                      "Y444_10LE, I420_12LE, I422_12LE, Y444_12LE}",
                  .is_preferred_for_hdr = true,
                  .stream_parser_name = "h265parse",
                  .make_parser = hevc::make_parser,
                  .make_splicer = hevc::make_splicer};

}  // namespace medit
