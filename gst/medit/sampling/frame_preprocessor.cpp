#include "medit/sampling/frame_preprocessor.h"

#include <cmath>
#include <format>

#include "medit/gstutil/caps.h"
#include "medit/sampling/color_conversion.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr int kMaxDimension = 16'384;

/// Returns the output width and height in square pixels. `oriented_info` describes the source after
/// orientation, and may have non-square pixels. A `requested_width` of 0 selects the default size.
std::pair<int, int> compute_output_size(const GstVideoInfo& oriented_info, int requested_width) {
  const double display_width =
      static_cast<double>(oriented_info.width) * oriented_info.par_n / oriented_info.par_d;
  const double scale_factor =
      requested_width > 0
          ? requested_width / display_width
          : std::min(1.0, SamplingParams::kDefaultMaxDimension /
                              std::max<double>(display_width, oriented_info.height));
  const auto round_dimension_to_even = [](double dimension) {
    return 2 * static_cast<int>(std::clamp(std::round(dimension / 2), 1.0, kMaxDimension / 2.0));
  };
  return {
      requested_width > 0 ? requested_width : round_dimension_to_even(display_width * scale_factor),
      round_dimension_to_even(oriented_info.height * scale_factor)};
}

}  // namespace

std::unique_ptr<SyncPipeline> FramePreprocessor::make_pipeline(
    std::vector<ElementSpec> element_specs, const Caps& output_caps) {
  return std::make_unique<SyncPipeline>(
      SyncPipeline::Options{std::move(element_specs), output_caps},
      [this](Sample frame) { pipeline_output_ = std::move(frame); });
}

Sample FramePreprocessor::run_pipeline(SyncPipeline& pipeline, Sample frame) {
  pipeline.push_sample(std::move(frame));
  if (!pipeline_output_.buffer) {
    throw Error{ErrorCode::processing_failed, "frame conversion produced no output for caps {}",
                take_string(gst_caps_to_string(input_caps_.get()))};
  }
  return std::exchange(pipeline_output_, {});
}

/// Creates the scaler and the converter for `input_caps`. Scaling runs first, in the input's pixel
/// format, so that the later stages process fewer pixels.
void FramePreprocessor::configure_pipelines(const Caps& input_caps) {
  input_caps_ = input_caps;
  const GstVideoInfo input_info = to_gst_video_info(input_caps);
  auto [width, height] = compute_output_size(
      to_gst_video_info(apply_orientation(input_caps, orientation_)), sampling_params_.width);
  if (swaps_dimensions(orientation_)) std::swap(width, height);
  const bool is_hdr = get_color_codes(input_caps).is_hdr();
  hdr_transfer_function_ = is_hdr ? input_info.colorimetry.transfer : GST_VIDEO_TRANSFER_UNKNOWN;
  MEDIT_DEBUG(sampling, "scaling frames from {}x{} to {}x{}, video-direction={}, tone mapping {}",
              input_info.width, input_info.height, width, height, std::to_underlying(orientation_),
              is_hdr ? "on" : "off");

  std::vector<ElementSpec> scaler_element_specs{
      {"videoscale", {{"method", "bilinear2"}, {"add-borders", "false"}}}};
  if (is_hdr) scaler_element_specs.push_back({"videoconvert", {{"dither", "none"}}});
  scaler_ = make_pipeline(
      scaler_element_specs,
      parse_caps(std::format("video/x-raw, width={}, height={}, pixel-aspect-ratio=1/1{}", width,
                             height, is_hdr ? ", format=ARGB64" : "")
                     .c_str()));

  const GstVideoColorPrimaries primaries = input_info.colorimetry.primaries;
  const bool is_wide_gamut_sdr = !is_hdr && (primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ||
                                             primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432);

  std::vector<ElementSpec> converter_element_specs{
      {"videoconvert",
       {{"dither", "none"},
        {"primaries-mode", is_wide_gamut_sdr ? "fast" : "none"},
        {"gamma-mode", is_wide_gamut_sdr ? "remap" : "none"}}}};
  if (orientation_ != kIdentityOrientation) {
    converter_element_specs.push_back(
        {"videoflip", {{"video-direction", std::to_string(orientation_)}}});
  }
  should_preserve_colorimetry_ =
      GST_VIDEO_INFO_IS_YUV(&input_info) && !is_hdr && !is_wide_gamut_sdr;
  Caps converter_caps = parse_caps(kSampledFrameCaps);
  if (should_preserve_colorimetry_) {
    copy_fields(apply_orientation(input_caps, kIdentityOrientation), {"colorimetry"},
                converter_caps);
  }
  converter_ = make_pipeline(converter_element_specs, converter_caps);
  output_caps_ = {};
  encoder_.reset();
}

Sample FramePreprocessor::convert_frame(Sample frame) {
  if (!input_caps_ || !gst_caps_is_equal(frame.caps.get(), input_caps_.get())) {
    configure_pipelines(frame.caps);
    // An interlaced frame is scaled as a progressive frame, which blends its two fields.
    progressive_caps_ = apply_orientation(frame.caps, kIdentityOrientation);
    set_field(progressive_caps_, "interlace-mode", "progressive");
    remove_field(progressive_caps_, "field-order");
    gst_caps_set_simple(progressive_caps_.get(), "framerate", GST_TYPE_FRACTION, 0, 1, nullptr);
  }
  Sample scaled_frame = run_pipeline(*scaler_, {progressive_caps_, std::move(frame.buffer)});
  if (hdr_transfer_function_ != GST_VIDEO_TRANSFER_UNKNOWN)
    tone_map_frame(scaled_frame, hdr_transfer_function_);
  Sample converted_frame = run_pipeline(*converter_, std::move(scaled_frame));
  if (should_preserve_colorimetry_) convert_to_jpeg_colorimetry(converted_frame);
  if (!output_caps_) {
    output_caps_ = converted_frame.caps;
    copy_fields(parse_caps(kSampledFrameCaps), {"colorimetry"}, output_caps_);
  }
  return {output_caps_, std::move(converted_frame.buffer)};
}

Sample FramePreprocessor::encode_jpeg(Sample converted_frame) {
  if (!encoder_) {
    encoder_ = make_pipeline(
        {{"jpegenc",
          {{"quality", std::to_string(sampling_params_.jpeg_quality)}, {"idct-method", "islow"}}}},
        parse_caps("image/jpeg"));
  }
  const GstClockTime pts = converted_frame.buffer->pts;
  const GstClockTime duration = converted_frame.buffer->duration;
  Sample jpeg_sample = run_pipeline(*encoder_, std::move(converted_frame));
  jpeg_sample.buffer.make_writable()->pts = pts;
  jpeg_sample.buffer->duration = duration;
  return jpeg_sample;
}

JpegFrame to_jpeg_frame(const Sample& jpeg_sample) {
  const MappedBuffer mapped_buffer{jpeg_sample.buffer.get()};
  const Time pts = from_clock_time(jpeg_sample.buffer->pts);
  return {{pts, pts + from_clock_time(jpeg_sample.buffer->duration)},
          get_int_field(jpeg_sample.caps, "width"),
          get_int_field(jpeg_sample.caps, "height"),
          std::make_shared<std::string>(mapped_buffer.get_bytes().begin(),
                                        mapped_buffer.get_bytes().end())};
}

Sample to_jpeg_sample(const JpegFrame& frame) {
  Buffer buffer{gst_buffer_new_memdup(frame.jpeg_data->data(), frame.jpeg_data->size())};
  buffer->pts = to_clock_time(frame.display_range.start);
  buffer->duration = to_clock_time(frame.display_range.get_duration());
  return {
      Caps{gst_caps_new_simple("image/jpeg", "width", G_TYPE_INT, frame.width, "height", G_TYPE_INT,
                               frame.height, "framerate", GST_TYPE_FRACTION, 0, 1, nullptr)},
      std::move(buffer)};
}

}  // namespace medit
