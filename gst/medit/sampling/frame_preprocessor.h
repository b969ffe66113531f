#pragma once

#include "medit/decode/video_converter.h"
#include "medit/plan/jpeg_frame.h"
#include "medit/plan/sampling_params.h"

namespace medit {

/// FramePreprocessor::convert_frame() outputs these caps, whose colorimetry JPEG decoders assume.
inline constexpr const char* kSampledFrameCaps =
    "video/x-raw, format=I420, colorimetry=1:4:7:1, pixel-aspect-ratio=1/1";

/// The name of the caps field that marks a stream whose frames are already sampled.
inline constexpr const char* kSampledCapsFieldName = "medit-sampled";

/// Converts frames of any raw format to a model's input: scaled as `sampling_params` specifies,
/// with `orientation` applied and with square pixels.
class FramePreprocessor {
 public:
  FramePreprocessor(const SamplingParams& sampling_params, Orientation orientation)
      : sampling_params_{sampling_params}, orientation_{orientation} {}

  /// Returns `frame` scaled, oriented and converted to kSampledFrameCaps.
  [[nodiscard]] Sample convert_frame(Sample frame);
  /// Encodes `converted_frame`, a result of convert_frame(), as a JPEG with the same timestamps.
  [[nodiscard]] Sample encode_jpeg(Sample converted_frame);

 private:
  void configure_pipelines(const Caps& input_caps);
  [[nodiscard]] Sample run_pipeline(SyncPipeline& pipeline, Sample frame);
  [[nodiscard]] std::unique_ptr<SyncPipeline> make_pipeline(std::vector<ElementSpec> element_specs,
                                                            const Caps& output_caps);

  SamplingParams sampling_params_;
  Orientation orientation_;
  Caps input_caps_, progressive_caps_, output_caps_;
  // Whether `converter_` preserves the colorimetry, for convert_to_jpeg_colorimetry() to convert.
  bool should_preserve_colorimetry_ = false;
  GstVideoTransferFunction hdr_transfer_function_ = GST_VIDEO_TRANSFER_UNKNOWN;
  Sample pipeline_output_;
  std::unique_ptr<SyncPipeline> scaler_, converter_, encoder_;
};

/// Copies `jpeg_sample`, whose buffer must have a PTS and a duration, to a JpegFrame.
[[nodiscard]] JpegFrame to_jpeg_frame(const Sample& jpeg_sample);
[[nodiscard]] Sample to_jpeg_sample(const JpegFrame& frame);

}  // namespace medit
