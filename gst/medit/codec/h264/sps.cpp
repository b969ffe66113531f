#include "medit/codec/h264/sps.h"

#include <algorithm>

#include "medit/codec/nal.h"
#include "medit/util/error.h"

namespace medit::h264 {
namespace {

/// Writes the display information and the reorder depth of `vui`. It omits the HRD parameters and
/// pic_struct_present_flag, which require SEI messages that the boundary segments do not have.
void write_vui(BitWriter& writer, const GstH264VUIParams& vui, unsigned reference_frame_count) {
  constexpr unsigned kExtendedSarIdc = 255;
  if (writer.write_flag(vui.aspect_ratio_info_present_flag)) {
    writer.write_bits(vui.aspect_ratio_idc, 8);
    if (vui.aspect_ratio_idc == kExtendedSarIdc) {
      writer.write_bits(vui.sar_width, 16);
      writer.write_bits(vui.sar_height, 16);
    }
  }
  if (writer.write_flag(vui.overscan_info_present_flag))
    writer.write_flag(vui.overscan_appropriate_flag);
  if (writer.write_flag(vui.video_signal_type_present_flag)) {
    writer.write_bits(vui.video_format, 3);
    writer.write_flag(vui.video_full_range_flag);
    if (writer.write_flag(vui.colour_description_present_flag)) {
      writer.write_bits(vui.colour_primaries, 8);
      writer.write_bits(vui.transfer_characteristics, 8);
      writer.write_bits(vui.matrix_coefficients, 8);
    }
  }
  if (writer.write_flag(vui.chroma_loc_info_present_flag)) {
    writer.write_ue(vui.chroma_sample_loc_type_top_field);
    writer.write_ue(vui.chroma_sample_loc_type_bottom_field);
  }
  if (writer.write_flag(vui.timing_info_present_flag)) {
    writer.write_bits(vui.num_units_in_tick, 32);
    writer.write_bits(vui.time_scale, 32);
    writer.write_flag(vui.fixed_frame_rate_flag);
  }
  writer.write_bits(0, 3);  // NAL HRD, VCL HRD and pic_struct are absent.
  if (!writer.write_flag(vui.bitstream_restriction_flag)) return;
  writer.write_flag(true);  // motion_vectors_over_pic_boundaries_flag
  // The picture size, the macroblock size and the motion vector lengths are unrestricted.
  for (const unsigned limit : {0, 0, 15, 15}) writer.write_ue(limit);
  writer.write_ue(vui.num_reorder_frames);
  writer.write_ue(std::max(vui.max_dec_frame_buffering, reference_frame_count));
}

}  // namespace

GstH264NalUnit make_nal_unit(ByteView unit) {
  return {.ref_idc = static_cast<guint16>(unit[0] >> 5 & 3),
          .type = static_cast<guint16>(unit[0] & 0x1F),
          .idr_pic_flag = (unit[0] & 0x1F) == GST_H264_NAL_SLICE_IDR,
          .size = static_cast<guint>(unit.size()),
          .valid = TRUE,
          .data = const_cast<guint8*>(unit.data()),  // The parser does not modify it.
          .header_bytes = 1};
}

GstH264SPS parse_sps(ByteView unit) {
  GstH264NalUnit nal_unit = make_nal_unit(unit);
  GstH264SPS sps{};
  if (gst_h264_parse_sps(&nal_unit, &sps) != GST_H264_PARSER_OK) {
    throw Error{ErrorCode::corrupt_stream, "invalid H.264 sequence parameter set of {} bytes",
                unit.size()};
  }
  return sps;
}

ColorCodes get_sps_color_codes(const GstH264SPS& sps) {
  const GstH264VUIParams& vui = sps.vui_parameters;
  ColorCodes color_codes{.is_full_range = vui.video_full_range_flag != 0};
  if (!vui.colour_description_present_flag) return color_codes;
  return {vui.colour_primaries, vui.transfer_characteristics, vui.matrix_coefficients,
          color_codes.is_full_range};
}

bool has_chroma_fields(unsigned profile_idc) {
  return profile_idc >= GST_H264_PROFILE_HIGH || profile_idc == 44;
}

Bytes rewrite_sps(const GstH264SPS& encoder_sps, const GstH264SPS& source_sps) {
  BitWriter writer;
  writer.write_bits(0x60 | GST_H264_NAL_SPS, 8);
  writer.write_bits(source_sps.profile_idc, 8);
  writer.write_flag(source_sps.constraint_set0_flag && encoder_sps.constraint_set0_flag);
  writer.write_flag(source_sps.constraint_set1_flag && encoder_sps.constraint_set1_flag);
  writer.write_bits(0, 6);
  writer.write_bits(std::max(source_sps.level_idc, encoder_sps.level_idc), 8);
  writer.write_ue(encoder_sps.id);
  if (has_chroma_fields(source_sps.profile_idc)) {
    writer.write_ue(encoder_sps.chroma_format_idc);
    if (encoder_sps.chroma_format_idc == 3)
      writer.write_flag(encoder_sps.separate_colour_plane_flag);
    writer.write_ue(encoder_sps.bit_depth_luma_minus8);
    writer.write_ue(encoder_sps.bit_depth_chroma_minus8);
    writer.write_bits(0, 2);  // Transform bypass and scaling matrices are disabled.
  }
  writer.write_ue(encoder_sps.log2_max_frame_num_minus4);
  writer.write_ue(encoder_sps.pic_order_cnt_type);  // x264 writes 0 or 2.
  if (encoder_sps.pic_order_cnt_type == 0)
    writer.write_ue(encoder_sps.log2_max_pic_order_cnt_lsb_minus4);
  writer.write_ue(encoder_sps.num_ref_frames);
  writer.write_flag(encoder_sps.gaps_in_frame_num_value_allowed_flag);
  writer.write_ue(encoder_sps.pic_width_in_mbs_minus1);
  writer.write_ue(encoder_sps.pic_height_in_map_units_minus1);
  if (!writer.write_flag(encoder_sps.frame_mbs_only_flag))
    writer.write_flag(encoder_sps.mb_adaptive_frame_field_flag);
  writer.write_flag(encoder_sps.direct_8x8_inference_flag);
  if (writer.write_flag(encoder_sps.frame_cropping_flag)) {
    writer.write_ue(encoder_sps.frame_crop_left_offset);
    writer.write_ue(encoder_sps.frame_crop_right_offset);
    writer.write_ue(encoder_sps.frame_crop_top_offset);
    writer.write_ue(encoder_sps.frame_crop_bottom_offset);
  }
  if (writer.write_flag(source_sps.vui_parameters_present_flag)) {
    write_vui(writer, source_sps.vui_parameters, encoder_sps.num_ref_frames);
  }
  writer.write_trailing_bits();
  return escape_nal(writer.take_bytes());
}

GstH264SPS apply_sps_color_codes(GstH264SPS sps, const ColorCodes& color_codes) {
  GstH264VUIParams& vui = sps.vui_parameters;
  vui.video_signal_type_present_flag = color_codes != ColorCodes{};
  vui.video_full_range_flag = color_codes.is_full_range;
  vui.colour_description_present_flag = color_codes.has_color_description();
  vui.colour_primaries = color_codes.primaries;
  vui.transfer_characteristics = color_codes.transfer;
  vui.matrix_coefficients = color_codes.matrix;
  return sps;
}

}  // namespace medit::h264
