#include "medit/decode/video_converter.h"

#include <format>

#include "medit/gstutil/caps.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// Returns the name of a planar YUV format with `bit_depth`. It has the chroma subsampling of
/// `video_info` if `preserve_chroma` is set. RGB maps to 4:2:0, which every player supports.
std::string get_planar_format_name(const GstVideoInfo& video_info, bool preserve_chroma,
                                   unsigned bit_depth) {
  const bool should_match_subsampling = preserve_chroma && GST_VIDEO_INFO_IS_YUV(&video_info);
  const bool has_odd_width = preserve_chroma && video_info.width % 2 != 0;
  const bool has_odd_height = preserve_chroma && video_info.height % 2 != 0;
  const std::string depth_suffix = bit_depth > 8 ? std::format("_{}LE", bit_depth) : "";
  if (has_odd_width || (should_match_subsampling && video_info.finfo->w_sub[1] == 0))
    return "Y444" + depth_suffix;
  if (has_odd_height || (should_match_subsampling && video_info.finfo->h_sub[1] == 0))
    return depth_suffix.empty() ? "Y42B" : "I422" + depth_suffix;
  return "I420" + depth_suffix;
}

bool can_pass_through(const GstVideoInfo& input_info, const GstVideoInfo& output_info) {
  return input_info.finfo == output_info.finfo && input_info.width == output_info.width &&
         input_info.height == output_info.height &&
         gst_util_fraction_compare(input_info.par_n, input_info.par_d, output_info.par_n,
                                   output_info.par_d) == 0 &&
         gst_video_colorimetry_is_equal(&input_info.colorimetry, &output_info.colorimetry);
}

}  // namespace

GstVideoInfo to_gst_video_info(const Caps& raw_caps) {
  GstVideoInfo video_info;
  if (!gst_video_info_from_caps(&video_info, raw_caps.get())) {
    throw Error{ErrorCode::unsupported_format, "the decoder's output caps are not raw video: {}",
                take_string(gst_caps_to_string(raw_caps.get()))};
  }
  return video_info;
}

bool swaps_dimensions(Orientation orientation) {
  return orientation == GST_VIDEO_ORIENTATION_90R || orientation == GST_VIDEO_ORIENTATION_90L ||
         orientation == GST_VIDEO_ORIENTATION_UL_LR || orientation == GST_VIDEO_ORIENTATION_UR_LL;
}

Caps apply_orientation(Caps raw_caps, Orientation orientation) {
  const GstVideoInfo video_info = to_gst_video_info(raw_caps);
  // Without this field, GStreamer would derive the default colorimetry from the new dimensions.
  set_field(raw_caps, "colorimetry",
            take_string(gst_video_colorimetry_to_string(&video_info.colorimetry)));
  if (!swaps_dimensions(orientation)) return raw_caps;
  gst_caps_set_simple(raw_caps.make_writable(), "width", G_TYPE_INT, video_info.height, "height",
                      G_TYPE_INT, video_info.width, "pixel-aspect-ratio", GST_TYPE_FRACTION,
                      video_info.par_d, video_info.par_n, nullptr);
  return raw_caps;
}

unsigned get_bit_depth(const Caps& raw_caps) { return to_gst_video_info(raw_caps).finfo->depth[0]; }

Caps select_encoder_input_caps(const Sample& frame, const char* supported_caps) {
  const GstVideoInfo video_info = to_gst_video_info(frame.caps);
  Caps raw_caps = frame.caps;
  if (!GST_VIDEO_INFO_IS_YUV(&video_info)) set_field(raw_caps, "colorimetry", "bt709");

  // Decoders set interlace-mode=mixed and flag each buffer, but an encoder needs the mode in caps.
  const GstBuffer* buffer = frame.buffer.get();
  const bool is_interlaced = video_info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
                             GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  const bool is_top_field_first =
      GST_VIDEO_INFO_FIELD_ORDER(&video_info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
      GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  set_field(raw_caps, "interlace-mode", is_interlaced ? "interleaved" : "progressive");
  remove_field(raw_caps, "field-order");
  if (is_interlaced) {
    set_field(raw_caps, "field-order",
              is_top_field_first ? "top-field-first" : "bottom-field-first");
  }

  const unsigned source_bit_depth = get_bit_depth(frame.caps);
  for (const unsigned bit_depth :
       {std::min(source_bit_depth, 12U), std::min(source_bit_depth, 10U), 8U}) {
    for (const bool preserve_chroma : {true, false}) {
      set_field(raw_caps, "format", get_planar_format_name(video_info, preserve_chroma, bit_depth));
      if (can_intersect_caps(raw_caps, supported_caps)) return raw_caps;
    }
  }
  return raw_caps;
}

ColorCodes select_encoder_color_codes(const Caps& encoder_input_caps, const Caps& decoded_caps,
                                      const Caps& packet_caps) {
  const GstVideoInfo video_info = to_gst_video_info(decoded_caps);
  ColorCodes color_codes = get_color_codes(encoder_input_caps);
  if (!GST_VIDEO_INFO_IS_YUV(&video_info)) return color_codes;
  GstVideoInfo default_video_info;
  gst_video_info_set_format(&default_video_info, video_info.finfo->format, video_info.width,
                            video_info.height);
  const ColorCodes declared_codes = get_color_codes(packet_caps);
  const auto resolve_color_code = [](unsigned& color_code, unsigned declared_code,
                                     bool is_default) {
    if (declared_code != ColorCodes::kUnspecified || is_default) color_code = declared_code;
  };
  resolve_color_code(color_codes.primaries, declared_codes.primaries,
                     video_info.colorimetry.primaries == default_video_info.colorimetry.primaries);
  resolve_color_code(color_codes.transfer, declared_codes.transfer,
                     video_info.colorimetry.transfer == default_video_info.colorimetry.transfer);
  resolve_color_code(color_codes.matrix, declared_codes.matrix,
                     video_info.colorimetry.matrix == default_video_info.colorimetry.matrix);
  color_codes.is_full_range = color_codes.is_full_range || declared_codes.is_full_range;
  return color_codes;
}

void VideoConverter::push_frame(Sample frame) {
  if (frame.caps.get() != input_caps_.get()) {
    input_caps_ = frame.caps;
    pipeline_.reset();
    if (orientation_ != kIdentityOrientation ||
        !can_pass_through(to_gst_video_info(input_caps_), to_gst_video_info(output_caps_))) {
      SyncPipeline::Options pipeline_options{
          .element_specs = {{"videoconvertscale", {{"method", "lanczos"}, {"dither", "none"}}}},
          .output_caps = parse_caps("video/x-raw, pixel-aspect-ratio=1/1")};
      copy_fields(output_caps_, {"format", "width", "height", "pixel-aspect-ratio", "colorimetry"},
                  pipeline_options.output_caps);
      if (orientation_ != kIdentityOrientation) {
        pipeline_options.element_specs.insert(
            pipeline_options.element_specs.begin(),
            {{"videoconvert"}, {"videoflip", {{"video-direction", std::to_string(orientation_)}}}});
      }
      MEDIT_DEBUG(decode, "converting frames from {} to {} with video-direction={}",
                  take_string(gst_caps_to_string(input_caps_.get())),
                  take_string(gst_caps_to_string(pipeline_options.output_caps.get())),
                  std::to_underlying(orientation_));
      pipeline_.emplace(pipeline_options, [this](Sample converted_frame) {
        on_sample_({output_caps_, std::move(converted_frame.buffer)});
      });
    }
  }
  if (pipeline_) {
    pipeline_->push_sample(std::move(frame));
  } else {
    on_sample_({output_caps_, std::move(frame.buffer)});
  }
}

}  // namespace medit
