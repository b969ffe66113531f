#include <algorithm>
#include <array>

#include "medit/codec/codec.h"
#include "medit/codec/descriptors.h"
#include "medit/gstutil/caps.h"

namespace medit {
namespace {

/// Checks the keyframe flag of MPEG-1 and MPEG-2 packets against picture_coding_type, because
/// mpegvideoparse flags the last frame of a file as a keyframe regardless of its type.
class MpegVideoParser final : public BitstreamParser {
 public:
  ParsedPacketInfo parse_packet(ByteView packet, bool has_keyframe_flag) override {
    constexpr std::array<std::uint8_t, 4> kPictureStartCode{0, 0, 1, 0};
    constexpr std::ptrdiff_t kCodingTypeByteOffset = 5;
    constexpr int kIntraCodingType = 1;
    bool is_keyframe = has_keyframe_flag;
    if (is_keyframe && get_int_field(caps_, "mpegversion") <= 2) {
      const auto picture_header = std::ranges::search(packet, kPictureStartCode).begin();
      is_keyframe = packet.end() - picture_header > kCodingTypeByteOffset &&
                    (picture_header[kCodingTypeByteOffset] >> 3 & 7) == kIntraCodingType;
    }
    return {.random_access_type =
                is_keyframe ? RandomAccessType::open_gop : RandomAccessType::none};
  }
};

}  // namespace

const Codec kMpegVideo{.name = "MPEG",
                       .media_type = "video/mpeg",
                       .make_parser = make_instance<BitstreamParser, MpegVideoParser>};

}  // namespace medit
