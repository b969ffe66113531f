#pragma once

#include <gst/video/video.h>

#include "medit/gstutil/gst_ref.h"

namespace medit {

/// Tone-maps an ARGB64 `frame` with BT.2020 primaries to sRGB, in place. `transfer_function` must
/// be PQ (SMPTE ST 2084) or HLG (ARIB STD-B67).
void tone_map_frame(Sample& frame, GstVideoTransferFunction transfer_function);

/// Converts an I420 `frame` in place to the BT.601 matrix and the full range that JPEG uses.
/// videoconvert does not convert the range if the matrix is unchanged, and otherwise has an error
/// of several code values.
void convert_to_jpeg_colorimetry(Sample& frame);

}  // namespace medit
