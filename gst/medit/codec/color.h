#pragma once

#include "medit/gstutil/gst_ref.h"

namespace medit {

/// The colour tags of a bitstream, as ISO/IEC 23091-2 (CICP) code points.
struct ColorCodes {
  static constexpr unsigned kUnspecified = 2;

  unsigned primaries = kUnspecified;
  unsigned transfer = kUnspecified;
  unsigned matrix = kUnspecified;
  bool is_full_range = false;

  [[nodiscard]] bool has_color_description() const {
    return primaries != kUnspecified || transfer != kUnspecified || matrix != kUnspecified;
  }
  [[nodiscard]] bool is_rgb() const { return matrix == 0; }
  [[nodiscard]] bool is_hdr() const {
    constexpr unsigned kPqTransferCode = 16;
    constexpr unsigned kHlgTransferCode = 18;
    return transfer == kPqTransferCode || transfer == kHlgTransferCode;
  }
  bool operator==(const ColorCodes&) const = default;
};

/// Returns `caps` with their colorimetry overridden by each value that `color_codes` specifies. The
/// bitstream takes precedence over the container, whose demuxer may report the wrong range.
[[nodiscard]] Caps apply_color_codes(Caps caps, const ColorCodes& color_codes);

/// Returns the code points of the `colorimetry` field of `caps`.
[[nodiscard]] ColorCodes get_color_codes(const Caps& caps);

}  // namespace medit
