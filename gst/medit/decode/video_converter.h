#pragma once

#include <gst/video/video.h>

#include "medit/codec/color.h"
#include "medit/gstutil/sync_pipeline.h"

/// Selects the raw video format of an edit, and converts frames to it.
namespace medit {

using Orientation = GstVideoOrientationMethod;
inline constexpr Orientation kIdentityOrientation = GST_VIDEO_ORIENTATION_IDENTITY;

/// Returns whether applying `orientation` exchanges a frame's width and height.
[[nodiscard]] bool swaps_dimensions(Orientation orientation);

/// Throws if `raw_caps` does not describe raw video.
[[nodiscard]] GstVideoInfo to_gst_video_info(const Caps& raw_caps);

/// Returns `raw_caps` with explicit colorimetry, and with the dimensions and pixel aspect ratio
/// that result from applying `orientation`.
[[nodiscard]] Caps apply_orientation(Caps raw_caps, Orientation orientation);

/// Returns the raw caps in which frames with the format of `frame` are passed to an encoder that
/// accepts `supported_caps`. They preserve as much bit depth, and then chroma resolution, as
/// possible.
[[nodiscard]] Caps select_encoder_input_caps(const Sample& frame, const char* supported_caps);

/// Returns the number of bits per sample of the first component of `raw_caps`.
[[nodiscard]] unsigned get_bit_depth(const Caps& raw_caps);

/// Returns the colour codes that an encoder signals for `encoder_input_caps`. A code stays
/// unspecified if `packet_caps` omits it and `decoded_caps` has only the decoder's default value.
/// Otherwise, players would display the output and the source with different colours.
[[nodiscard]] ColorCodes select_encoder_color_codes(const Caps& encoder_input_caps,
                                                    const Caps& decoded_caps,
                                                    const Caps& packet_caps);

/// Applies `orientation` to frames, and converts and scales them to `output_caps`. If the aspect
/// ratios differ, it adds black borders.
class VideoConverter {
 public:
  VideoConverter(Caps output_caps, Orientation orientation, SampleCallback on_sample)
      : output_caps_{std::move(output_caps)},
        orientation_{orientation},
        on_sample_{std::move(on_sample)} {}

  /// Converts `frame`, and passes the result to `on_sample` before it returns.
  void push_frame(Sample frame);

 private:
  Caps output_caps_;
  Orientation orientation_;
  SampleCallback on_sample_;
  Caps input_caps_;
  std::optional<SyncPipeline> pipeline_;  // The pipeline is absent in passthrough mode.
};

}  // namespace medit
