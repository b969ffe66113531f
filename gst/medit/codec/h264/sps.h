#pragma once

#include <gst/codecparsers/gsth264parser.h>

#include "medit/codec/color.h"

/// Parses and writes H.264 sequence parameter sets.
namespace medit::h264 {

/// Returns a descriptor of `unit` for GStreamer's H.264 parser. It points into `unit`.
[[nodiscard]] GstH264NalUnit make_nal_unit(ByteView unit);
[[nodiscard]] GstH264SPS parse_sps(ByteView unit);

[[nodiscard]] ColorCodes get_sps_color_codes(const GstH264SPS& sps);
/// Returns `sps` with the colour fields of its VUI set to `color_codes`.
[[nodiscard]] GstH264SPS apply_sps_color_codes(GstH264SPS sps, const ColorCodes& color_codes);
/// Returns whether an SPS of `profile_idc` has the chroma format and bit depth fields.
[[nodiscard]] bool has_chroma_fields(unsigned profile_idc);

/// Serializes `encoder_sps` with the profile and the VUI of `source_sps`, so that a player detects
/// no format change at a boundary segment. x264enc's own SPS adds colour tags to untagged video and
/// declares a reorder depth of 0.
[[nodiscard]] Bytes rewrite_sps(const GstH264SPS& encoder_sps, const GstH264SPS& source_sps);

}  // namespace medit::h264
