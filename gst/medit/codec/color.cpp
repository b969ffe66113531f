#include "medit/codec/color.h"

#include <gst/video/video.h>

#include "medit/gstutil/caps.h"

namespace medit {

namespace {

GstVideoColorimetry parse_colorimetry(const Caps& caps) {
  GstVideoColorimetry colorimetry{};
  if (const std::string field_value{get_string_field(caps, "colorimetry")}; !field_value.empty()) {
    gst_video_colorimetry_from_string(&colorimetry, field_value.c_str());
  }
  return colorimetry;
}

}  // namespace

ColorCodes get_color_codes(const Caps& caps) {
  const GstVideoColorimetry colorimetry = parse_colorimetry(caps);
  return {gst_video_color_primaries_to_iso(colorimetry.primaries),
          gst_video_transfer_function_to_iso(colorimetry.transfer),
          gst_video_color_matrix_to_iso(colorimetry.matrix),
          colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255};
}

Caps apply_color_codes(Caps caps, const ColorCodes& color_codes) {
  if (color_codes == ColorCodes{}) return caps;
  GstVideoColorimetry colorimetry = parse_colorimetry(caps);
  colorimetry.range =
      color_codes.is_full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
  if (color_codes.primaries != ColorCodes::kUnspecified) {
    colorimetry.primaries = gst_video_color_primaries_from_iso(color_codes.primaries);
  }
  if (color_codes.transfer != ColorCodes::kUnspecified) {
    colorimetry.transfer = gst_video_transfer_function_from_iso(color_codes.transfer);
  }
  if (color_codes.matrix != ColorCodes::kUnspecified) {
    colorimetry.matrix = gst_video_color_matrix_from_iso(color_codes.matrix);
  }
  set_field(caps, "colorimetry", take_string(gst_video_colorimetry_to_string(&colorimetry)));
  return caps;
}

}  // namespace medit
