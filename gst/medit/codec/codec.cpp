#include "medit/codec/codec.h"

#include <array>

#include "medit/codec/descriptors.h"
#include "medit/gstutil/caps.h"

namespace medit {
namespace {

/// The parser for unknown codecs. It treats each flagged keyframe as the start of an open GOP.
class GenericParser final : public BitstreamParser {
 public:
  ParsedPacketInfo parse_packet(ByteView /*packet*/, bool has_keyframe_flag) override {
    return {.random_access_type =
                has_keyframe_flag ? RandomAccessType::open_gop : RandomAccessType::none};
  }
};

constexpr Codec kUnknownCodec{.make_parser = make_instance<BitstreamParser, GenericParser>};

constexpr std::array kWritableCodecs{&kH264, &kHevc, &kVp9, &kAv1};
constexpr std::array kReadOnlyCodecs{&kVp8, &kMpegVideo};

}  // namespace

std::span<const Codec* const> get_writable_codecs() { return kWritableCodecs; }

const Codec& find_codec(const Caps& caps) {
  for (const auto codec_list :
       {get_writable_codecs(), std::span<const Codec* const>{kReadOnlyCodecs}}) {
    for (const Codec* codec : codec_list) {
      if (get_media_type(caps) == codec->media_type) return *codec;
    }
  }
  return kUnknownCodec;
}

}  // namespace medit
