#include "medit/codec/codec.h"
#include "medit/codec/descriptors.h"

namespace medit {
namespace {

class Vp8Parser final : public BitstreamParser {
 public:
  /// Sets the colour matrix to BT.601 unless `caps` declare one. VP8 uses BT.601 at every frame
  /// size, but decoders and containers do not signal it, so it would be inferred from the size.
  void set_caps(Caps caps) override {
    constexpr unsigned kBt601MatrixCode = 5;
    const bool has_declared_matrix = get_color_codes(caps).matrix != ColorCodes::kUnspecified;
    caps_ = has_declared_matrix ? caps : apply_color_codes(caps, {.matrix = kBt601MatrixCode});
  }

  ParsedPacketInfo parse_packet(ByteView packet, bool /*has_keyframe_flag*/) override {
    return {.random_access_type =
                (packet[0] & 1) == 0 ? RandomAccessType::closed_gop : RandomAccessType::none,
            .is_frame = (packet[0] & 0x10) != 0};
  }
};

}  // namespace

const Codec kVp8{.name = "VP8",
                 .media_type = "video/x-vp8",
                 .make_parser = make_instance<BitstreamParser, Vp8Parser>};

}  // namespace medit
