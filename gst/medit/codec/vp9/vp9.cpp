#include <algorithm>
#include <array>

#include "medit/codec/bits.h"
#include "medit/codec/codec.h"
#include "medit/codec/descriptors.h"
#include "medit/gstutil/caps.h"
#include "medit/util/error.h"

namespace medit {
namespace {

/// The maximum number of frames that libvpx looks ahead to build a hidden (alt-ref) frame.
constexpr int kMaxVp9LookaheadFrameCount = 25;
constexpr unsigned kVp9ColorSpaceRgb = 7;
/// Maps each VP9 color_space value to its ISO/IEC 23091-2 matrix coefficients.
constexpr std::array<unsigned, 8> kVp9MatrixCoefficients{2, 5, 1, 6, 7, 9, 2, 0};

/// The format fields of a keyframe header.
struct Vp9Format {
  unsigned profile = 0;
  unsigned bit_depth = 8;
  unsigned color_space = 0;
  bool is_full_range = false;
  unsigned subsampling = 3;  // subsampling_x << 1 | subsampling_y
  unsigned width = 0;
  unsigned height = 0;

  bool operator==(const Vp9Format&) const = default;
};

struct Vp9FrameHeader {
  bool is_keyframe = false;
  bool is_displayed = true;
  Vp9Format format;  // For an inter frame, only the profile and an explicit size are set.
  std::size_t color_space_bit_offset = 0;
  std::size_t parsed_byte_count = 0;
};

void read_vp9_frame_size(BitReader& reader, Vp9Format& format) {
  format.width = reader.read_bits(16) + 1;
  format.height = reader.read_bits(16) + 1;
}

void read_vp9_keyframe_fields(BitReader& reader, Vp9FrameHeader& header) {
  constexpr unsigned kSyncCode = 0x498342;
  Vp9Format& format = header.format;
  if (const unsigned sync_code = reader.read_bits(24); sync_code != kSyncCode) {
    throw Error{ErrorCode::corrupt_stream, "invalid VP9 sync code {:#08x}; expected {:#08x}",
                sync_code, kSyncCode};
  }
  if (format.profile >= 2) format.bit_depth = reader.read_flag() ? 12 : 10;
  header.color_space_bit_offset = reader.get_bit_offset();
  format.color_space = reader.read_bits(3);
  format.is_full_range = format.color_space == kVp9ColorSpaceRgb || reader.read_flag();
  if (format.profile % 2 == 1) {
    format.subsampling = format.color_space == kVp9ColorSpaceRgb ? 0 : reader.read_bits(2);
    reader.skip_bits(1);
  }
  read_vp9_frame_size(reader, format);
}

Vp9FrameHeader parse_vp9_frame_header(ByteView frame) {
  BitReader reader{frame};
  if (const unsigned marker = reader.read_bits(2); marker != 2)
    throw Error{ErrorCode::corrupt_stream, "invalid VP9 frame_marker {}; expected 2", marker};
  Vp9FrameHeader header;
  header.format.profile = reader.read_bits(1);
  header.format.profile += 2 * reader.read_bits(1);
  if (header.format.profile == 3) reader.skip_bits(1);
  if (reader.read_flag()) return header;  // show_existing_frame
  header.is_keyframe = !reader.read_flag();
  header.is_displayed = reader.read_flag();
  const bool is_error_resilient = reader.read_flag();
  if (header.is_keyframe) {
    read_vp9_keyframe_fields(reader, header);
  } else if (header.is_displayed || !reader.read_flag()) {  // The flag is intra_only.
    reader.skip_bits((is_error_resilient ? 0 : 2) + 8 + 3 * 4);
    const bool has_size_from_reference =
        reader.read_flag() || reader.read_flag() || reader.read_flag();
    if (!has_size_from_reference) read_vp9_frame_size(reader, header.format);
  }
  header.parsed_byte_count = (reader.get_bit_offset() + 7) / 8;
  return header;
}

/// Returns the frames of `packet`, using the frame sizes in its trailing superframe index. A packet
/// without that index is a single frame.
std::vector<ByteView> split_vp9_superframe(ByteView packet) {
  const unsigned marker = packet.back();
  const std::size_t frame_count = (marker & 7) + 1;
  const std::size_t size_field_byte_count = (marker >> 3 & 3) + 1;
  const std::size_t index_size = 2 + frame_count * size_field_byte_count;
  if (marker >> 5 != 6 || packet.size() < index_size || packet.last(index_size)[0] != marker)
    return {packet};
  BitReader index_reader{packet.last(index_size).subspan(1)};
  BitReader frame_reader{packet.first(packet.size() - index_size)};
  std::vector<ByteView> frames;
  while (frames.size() < frame_count) {
    std::size_t frame_size = 0;
    for (std::size_t byte_index = 0; byte_index < size_field_byte_count; ++byte_index)
      frame_size |= std::size_t{index_reader.read_bits(8)} << 8 * byte_index;
    frames.push_back(frame_reader.read_bytes(frame_size));
  }
  return frames;
}

class Vp9Parser final : public BitstreamParser {
 public:
  ParsedPacketInfo parse_packet(ByteView packet, bool /*has_keyframe_flag*/) override {
    ParsedPacketInfo packet_info{.is_frame = false};
    try {
      for (const ByteView frame : split_vp9_superframe(packet)) {
        const Vp9FrameHeader header = parse_vp9_frame_header(frame);
        if (header.is_keyframe) update_format(header, frame);
        if (header.is_keyframe && frame.data() == packet.data())
          packet_info.random_access_type = RandomAccessType::closed_gop;
        if (!header.is_displayed) packet_info.lookahead_frame_count = kMaxVp9LookaheadFrameCount;
        packet_info.is_frame = packet_info.is_frame || header.is_displayed;
        // A real-time stream, such as a video call, may change its size without a keyframe.
        const Vp9Format& frame_format = header.format;
        if (frame_format.width != 0 &&
            (frame_format.width != format_.width || frame_format.height != format_.height))
          parameter_sets_.reset();
      }
    } catch (const Error&) {
      return {.corruption_reason = "invalid VP9 frame header"};
    }
    packet_info.parameter_sets = parameter_sets_;
    if (has_alpha()) packet_info.dropped_feature = "the alpha channel";
    return packet_info;
  }

 private:
  [[nodiscard]] bool has_alpha() const {
    gboolean has_codec_alpha = FALSE;
    return gst_structure_get_boolean(get_structure(caps_), "codec-alpha", &has_codec_alpha) &&
           has_codec_alpha;
  }

  void update_format(const Vp9FrameHeader& header, ByteView frame) {
    if (parameter_sets_ && header.format == format_) return;
    format_ = header.format;
    parameter_sets_ = std::make_shared<const ActiveParameterSets>(
        ActiveParameterSets{{frame.begin(), frame.first(header.parsed_byte_count).end()}});
    caps_ = apply_color_codes(caps_, {.matrix = kVp9MatrixCoefficients.at(format_.color_space),
                                      .is_full_range = format_.is_full_range});
    gst_caps_set_simple(caps_.make_writable(), "width", G_TYPE_INT, format_.width, "height",
                        G_TYPE_INT, format_.height, nullptr);
  }

  Vp9Format format_;
  // The parsed header bytes of the last keyframe that changed `format_`.
  std::shared_ptr<const ActiveParameterSets> parameter_sets_;
};

/// The splicer for VP9. Each keyframe declares its own format, so only the colour tags of
/// re-encoded keyframes are rewritten.
class Vp9Splicer final : public BitstreamSplicer {
 public:
  std::optional<std::string_view> add_parameter_sets(
      const ActiveParameterSets& parameter_sets) override {
    const Vp9Format format = parse_vp9_frame_header(parameter_sets[0]).format;
    if (!std::exchange(has_source_format_, true)) output_format_ = format;
    const bool is_chroma_422 = format.subsampling == 2;
    if (format.color_space == kVp9ColorSpaceRgb || format.subsampling == 1 ||
        (is_chroma_422 && format.bit_depth == 8)) {
      return "vp9enc cannot encode boundary segments in the source's pixel format";
    }
    if (format != output_format_) return kFormatChangeReason;
    return {};
  }

  [[nodiscard]] EncoderPipelineSpec make_encoder_spec(
      const EncoderSettings& settings) const override {
    constexpr std::array<std::pair<const char*, const char*>, 4> kQualityPresets{
        {{"8", "28"}, {"8", "14"}, {"6", "9"}, {"5", "4"}}};
    const auto [cpu_used, quantizer] =
        kQualityPresets.at(static_cast<std::size_t>(settings.quality));
    return {{{"vp9enc",
              {{"deadline", "1"},
               {"cpu-used", cpu_used},
               {"lag-in-frames", "0"},
               {"keyframe-max-dist", "250"},
               {"end-usage", "cbr"},
               {"target-bitrate", "1000000000"},
               {"min-quantizer", quantizer},
               {"max-quantizer", quantizer},
               {"row-mt", "true"},
               {"threads", std::to_string(settings.thread_count)}}}},
            parse_caps("video/x-vp9")};
  }

  Caps build_caps(const OutputStreamParams& params) override {
    if (!params.first_keyframe.buffer) {
      output_format_ =
          parse_vp9_frame_header(MappedBuffer{params.encoded_keyframe.buffer.get()}.get_bytes())
              .format;
      const auto* matrix_entry =
          std::ranges::find(kVp9MatrixCoefficients, params.color_codes.matrix);
      output_format_.color_space = matrix_entry == kVp9MatrixCoefficients.end()
                                       ? 0
                                       : matrix_entry - kVp9MatrixCoefficients.begin();
      output_format_.is_full_range = params.color_codes.is_full_range;
    }
    constexpr std::array kChromaFormats{"4:4:4", "4:4:0", "4:2:2", "4:2:0"};
    Caps caps = params.caps;
    remove_field(caps, "codec-alpha");
    set_field(caps, "profile", std::to_string(output_format_.profile));
    set_field(caps, "chroma-format", kChromaFormats.at(output_format_.subsampling));
    gst_caps_set_simple(caps.get(), "bit-depth-luma", G_TYPE_UINT, output_format_.bit_depth,
                        "bit-depth-chroma", G_TYPE_UINT, output_format_.bit_depth, nullptr);
    // mp4mux crashes if the caps have no chroma-site field.
    if (get_string_field(caps, "chroma-site").empty()) set_field(caps, "chroma-site", "mpeg2");
    return caps;
  }

  Buffer filter_packet(const Sample& packet, const PacketContext& context) override {
    const MappedBuffer mapped_buffer{packet.buffer.get()};
    if (!context.is_encoded || context.random_access_type == RandomAccessType::none)
      return make_buffer(mapped_buffer.get_bytes());
    // vp9enc infers color_space and color_range for untagged video, so both are overwritten.
    BitReader reader{mapped_buffer.get_bytes()};
    BitWriter writer;
    writer.copy_bits(reader,
                     parse_vp9_frame_header(mapped_buffer.get_bytes()).color_space_bit_offset);
    writer.write_bits(output_format_.color_space, 3);
    writer.write_flag(output_format_.is_full_range);
    reader.skip_bits(4);
    writer.copy_bits(reader, reader.get_remaining_bit_count() % 8);
    writer.write_bytes(reader.read_bytes(reader.get_remaining_bit_count() / 8));
    return make_buffer(writer.take_bytes());
  }

 private:
  Vp9Format output_format_;  // The first format passed to add_parameter_sets(), or the encoder's.
  bool has_source_format_ = false;
};

}  // namespace

const Codec kVp9{.name = "VP9",
                 .media_type = "video/x-vp9",
                 .packet_caps_string = "video/x-vp9",
                 .raw_caps_string =
                     "video/x-raw, format={I420, Y444, I420_10LE, I422_10LE, Y444_10LE, "
                     "I420_12LE, I422_12LE, Y444_12LE}",
                 .is_preferred_for_hdr = true,
                 .fast_decoder_name = "avdec_vp9",
                 .make_parser = make_instance<BitstreamParser, Vp9Parser>,
                 .make_splicer = make_instance<BitstreamSplicer, Vp9Splicer>};

}  // namespace medit
