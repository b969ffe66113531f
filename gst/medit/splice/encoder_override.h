#pragma once

#include "medit/codec/codec.h"

namespace medit {

inline constexpr const char* kEncoderHelp =
    "H.264 or HEVC encoder element and properties that override the default, such as "
    "\"nvh264enc bframes=0\"";

/// Describes a user-specified encoder that replaces the default encoder of `codec`.
struct EncoderOverride {
  const Codec* codec = nullptr;
  EncoderPipelineSpec pipeline_spec;
};

/// Parses `encoder_description`: a factory name followed by properties, in gst-launch-1.0 syntax.
/// Throws if the element is not an H.264 or HEVC encoder, or if a property's name or value is
/// invalid.
[[nodiscard]] EncoderOverride parse_encoder_override(const std::string& encoder_description);

}  // namespace medit
