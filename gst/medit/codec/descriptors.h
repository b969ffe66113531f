#pragma once

#include "medit/codec/codec.h"

/// The Codec descriptors, each of which is defined in the directory of its codec. Other components
/// access them through find_codec() and get_writable_codecs().
namespace medit {

extern const Codec kH264, kHevc, kVp9, kAv1, kVp8, kMpegVideo;

}  // namespace medit
