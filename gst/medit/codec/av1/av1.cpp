#include <gst/codecparsers/gstav1parser.h>
#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "medit/codec/bits.h"
#include "medit/codec/codec.h"
#include "medit/codec/descriptors.h"
#include "medit/gstutil/caps.h"
#include "medit/util/error.h"

namespace medit {
namespace {

constexpr const char* kAv1PacketCapsString = "video/x-av1, stream-format=obu-stream, alignment=tu";
/// The maximum number of frames that libaom and SVT-AV1 look ahead to build a hidden frame.
constexpr int kMaxAv1LookaheadFrameCount = 32;
constexpr std::uint8_t kObuHasSizeFieldMask = 2;

struct Obu {
  unsigned type = 0;
  ByteView bytes;  // The complete OBU, including its header.
  ByteView payload;
};

std::vector<Obu> split_obus(ByteView packet) {
  std::vector<Obu> obus;
  for (BitReader reader{packet}; reader.get_remaining_bit_count() > 0;) {
    const std::size_t obu_offset = reader.get_bit_offset() / 8;
    const unsigned header_byte = reader.read_bits(8);
    if ((header_byte & 0x81) != 0)
      throw Error{
          ErrorCode::corrupt_stream,
          "invalid AV1 OBU header {:#04x} at byte offset {}: the forbidden or reserved bit is set",
          header_byte, obu_offset};
    if ((header_byte & 4) != 0) reader.skip_bits(8);
    std::size_t payload_size = reader.get_remaining_bit_count() / 8;
    if ((header_byte & kObuHasSizeFieldMask) != 0) {
      payload_size = 0;
      for (unsigned shift_bit_count = 0, has_more_bytes = 1;
           has_more_bytes != 0 && shift_bit_count < 56; shift_bit_count += 7) {
        has_more_bytes = reader.read_bits(1);
        payload_size |= std::size_t{reader.read_bits(7)} << shift_bit_count;
      }
    }
    const ByteView payload = reader.read_bytes(payload_size);
    obus.push_back({header_byte >> 3,
                    packet.subspan(obu_offset, reader.get_bit_offset() / 8 - obu_offset), payload});
  }
  return obus;
}

GstAV1SequenceHeaderOBU parse_av1_sequence_header(ByteView obu_bytes) {
  const std::unique_ptr<GstAV1Parser, decltype(&gst_av1_parser_free)> parser{gst_av1_parser_new(),
                                                                             gst_av1_parser_free};
  GstAV1OBU obu;
  guint32 consumed_byte_count = 0;
  GstAV1SequenceHeaderOBU sequence_header;
  if (gst_av1_parser_identify_one_obu(parser.get(), obu_bytes.data(), obu_bytes.size(), &obu,
                                      &consumed_byte_count) != GST_AV1_PARSER_OK ||
      gst_av1_parser_parse_sequence_header_obu(parser.get(), &obu, &sequence_header) !=
          GST_AV1_PARSER_OK) {
    throw Error{ErrorCode::corrupt_stream, "invalid AV1 sequence header of {} bytes",
                obu_bytes.size()};
  }
  return sequence_header;
}

ColorCodes get_av1_color_codes(const GstAV1SequenceHeaderOBU& sequence_header) {
  const GstAV1ColorConfig& color_config = sequence_header.color_config;
  return {color_config.color_primaries, color_config.transfer_characteristics,
          color_config.matrix_coefficients, color_config.color_range != 0};
}

/// Returns the fields of `sequence_header` that must be equal in all sequences of one sample
/// description.
auto get_av1_frame_format(const GstAV1SequenceHeaderOBU& sequence_header) {
  return std::tuple{sequence_header.max_frame_width_minus_1,
                    sequence_header.max_frame_height_minus_1, get_av1_color_codes(sequence_header)};
}

/// Adds the static HDR metadata in the metadata OBU `payload` to `caps`, from which an encoder of
/// another codec reads it.
void add_av1_hdr_metadata(ByteView payload, Caps& caps) {
  BitReader reader{payload};
  const unsigned metadata_type = reader.read_bits(8);
  const auto read_scaled_value = [&](unsigned bit_count, double scale) {
    return static_cast<guint32>(std::lround(reader.read_bits(bit_count) * scale));
  };
  if (metadata_type == GST_AV1_METADATA_TYPE_HDR_CLL) {
    GstVideoContentLightLevel light_level{};
    light_level.max_content_light_level = reader.read_bits(16);
    light_level.max_frame_average_light_level = reader.read_bits(16);
    gst_video_content_light_level_add_to_caps(&light_level, caps.make_writable());
  } else if (metadata_type == GST_AV1_METADATA_TYPE_HDR_MDCV) {
    GstVideoMasteringDisplayInfo display_info{};
    for (auto* point : {&display_info.display_primaries[0], &display_info.display_primaries[1],
                        &display_info.display_primaries[2], &display_info.white_point}) {
      point->x = read_scaled_value(16, 50'000.0 / (1 << 16));
      point->y = read_scaled_value(16, 50'000.0 / (1 << 16));
    }
    display_info.max_display_mastering_luminance = read_scaled_value(32, 10'000.0 / (1 << 8));
    display_info.min_display_mastering_luminance = read_scaled_value(32, 10'000.0 / (1 << 14));
    gst_video_mastering_display_info_add_to_caps(&display_info, caps.make_writable());
  }
}

/// The leading fields of a frame header.
struct Av1FrameHeader {
  bool is_keyframe = false;
  bool is_displayed = true;
  /// The index in display order, modulo a power of two, or nullopt if it is not parsed.
  std::optional<unsigned> order_hint;
};

Av1FrameHeader parse_av1_frame_header(ByteView payload,
                                      const GstAV1SequenceHeaderOBU& sequence_header) {
  if (sequence_header.reduced_still_picture_header) return {.is_keyframe = true};
  BitReader reader{payload};
  if (reader.read_flag()) return {};  // show_existing_frame
  const unsigned frame_type = reader.read_bits(2);
  Av1FrameHeader frame_header{.is_keyframe = frame_type == GST_AV1_KEY_FRAME,
                              .is_displayed = reader.read_flag()};
  if (!sequence_header.enable_order_hint || sequence_header.decoder_model_info_present_flag ||
      sequence_header.frame_id_numbers_present_flag || frame_type == GST_AV1_SWITCH_FRAME)
    return frame_header;
  if (!frame_header.is_displayed) reader.skip_bits(1);  // showable_frame
  const bool has_error_resilient_flag = !frame_header.is_displayed || !frame_header.is_keyframe;
  if (has_error_resilient_flag) reader.skip_bits(1);
  reader.skip_bits(1);  // disable_cdf_update
  const bool is_screen_content =
      sequence_header.seq_force_screen_content_tools == GST_AV1_SELECT_SCREEN_CONTENT_TOOLS
          ? reader.read_flag()
          : sequence_header.seq_force_screen_content_tools != 0;
  if (is_screen_content && sequence_header.seq_force_integer_mv == GST_AV1_SELECT_INTEGER_MV)
    reader.skip_bits(1);
  reader.skip_bits(1);  // frame_size_override_flag
  frame_header.order_hint = reader.read_bits(sequence_header.order_hint_bits_minus_1 + 1);
  return frame_header;
}

/// Returns the maximum distance, in display order, from the displayed frame of a temporal unit to
/// one of its hidden frames. The displayed frame is the last of `frame_headers`.
int count_av1_lookahead_frames(const std::vector<Av1FrameHeader>& frame_headers,
                               const GstAV1SequenceHeaderOBU& sequence_header) {
  int max_distance = 0;
  for (const Av1FrameHeader& frame_header : frame_headers) {
    if (frame_header.is_displayed) continue;
    const std::optional<unsigned> displayed_order_hint = frame_headers.back().order_hint;
    if (!frame_headers.back().is_displayed || !displayed_order_hint || !frame_header.order_hint)
      return kMaxAv1LookaheadFrameCount;
    const unsigned order_hint_modulus = 2U << sequence_header.order_hint_bits_minus_1;
    max_distance = std::max(
        max_distance,
        static_cast<int>((*frame_header.order_hint - *displayed_order_hint) % order_hint_modulus));
  }
  return max_distance;
}

class Av1Parser final : public BitstreamParser {
 public:
  ParsedPacketInfo parse_packet(ByteView packet, bool /*has_keyframe_flag*/) override {
    try {
      return parse_obus(split_obus(packet));
    } catch (const Error&) {
      return {.corruption_reason = "invalid AV1 OBU size or header in a packet"};
    }
  }

 private:
  ParsedPacketInfo parse_obus(const std::vector<Obu>& obus) {
    ParsedPacketInfo packet_info{.is_frame = false};
    bool has_pending_sequence_header = false;
    bool has_sequence_changed = false;
    std::vector<Av1FrameHeader> frame_headers;
    for (const Obu& obu : obus) {
      if (obu.type == GST_AV1_OBU_SEQUENCE_HEADER) {
        has_pending_sequence_header = true;
        has_sequence_changed = update_sequence_header(obu.bytes);
      }
      if (obu.type == GST_AV1_OBU_METADATA && has_sequence_changed)
        add_av1_hdr_metadata(obu.payload, caps_);
      if (obu.type != GST_AV1_OBU_FRAME && obu.type != GST_AV1_OBU_FRAME_HEADER) continue;
      const Av1FrameHeader& frame_header =
          frame_headers.emplace_back(parse_av1_frame_header(obu.payload, sequence_header_));
      if (std::exchange(has_pending_sequence_header, false) && frame_header.is_keyframe &&
          frame_header.is_displayed)
        packet_info.random_access_type = RandomAccessType::closed_gop;
      packet_info.is_frame = packet_info.is_frame || frame_header.is_displayed;
    }
    if (frame_headers.empty() && !has_pending_sequence_header)
      packet_info.corruption_reason = "an AV1 packet contains no frame";
    packet_info.lookahead_frame_count = count_av1_lookahead_frames(frame_headers, sequence_header_);
    packet_info.parameter_sets = parameter_sets_;
    return packet_info;
  }

  /// Stores the sequence header OBU `obu_bytes`. Returns whether it differs from the previous one.
  bool update_sequence_header(ByteView obu_bytes) {
    if (parameter_sets_ && std::ranges::equal(parameter_sets_->front(), obu_bytes)) return false;
    sequence_header_ = parse_av1_sequence_header(obu_bytes);
    parameter_sets_ = std::make_shared<const ActiveParameterSets>(
        ActiveParameterSets{{obu_bytes.begin(), obu_bytes.end()}});
    caps_ = apply_color_codes(caps_, get_av1_color_codes(sequence_header_));
    return true;
  }

  std::shared_ptr<const ActiveParameterSets> parameter_sets_;  // The sequence header OBU.
  GstAV1SequenceHeaderOBU sequence_header_{};
};

/// The splicer for AV1. av1enc cannot reproduce the source's sequence header, so each keyframe
/// starts a new coded video sequence.
class Av1Splicer final : public BitstreamSplicer {
 public:
  std::optional<std::string_view> add_parameter_sets(
      const ActiveParameterSets& parameter_sets) override {
    const GstAV1SequenceHeaderOBU sequence_header = parse_av1_sequence_header(parameter_sets[0]);
    if (sequence_header_obu_.empty()) sequence_header_obu_ = parameter_sets[0];
    if (sequence_header.bit_depth != 8)
      return "av1enc cannot encode boundary segments with a bit depth above 8";
    if (sequence_header.seq_profile != GST_AV1_PROFILE_0 ||
        sequence_header.color_config.mono_chrome)
      return "av1enc cannot encode boundary segments in the source's pixel format";
    if (get_av1_frame_format(sequence_header) !=
        get_av1_frame_format(parse_av1_sequence_header(sequence_header_obu_)))
      return kFormatChangeReason;
    return {};
  }

  [[nodiscard]] EncoderPipelineSpec make_encoder_spec(
      const EncoderSettings& settings) const override {
    // With cpu-used >= 7, libaom 3.6 selects skip blocks by luma only, which leaves stale chroma.
    constexpr std::array<std::pair<const char*, const char*>, 4> kQualityPresets{
        {{"6", "28"}, {"6", "14"}, {"6", "9"}, {"5", "4"}}};
    const auto [cpu_used, quantizer] =
        kQualityPresets.at(static_cast<std::size_t>(settings.quality));
    return {{{"av1enc",
              {{"usage-profile", "realtime"},
               {"cpu-used", cpu_used},
               {"lag-in-frames", "0"},
               {"keyframe-max-dist", "250"},
               {"end-usage", "cbr"},
               {"target-bitrate", "1000000"},
               {"min-quantizer", quantizer},
               {"max-quantizer", quantizer},
               {"threads", std::to_string(settings.thread_count)}}}},
            parse_caps("video/x-av1")};
  }

  Caps build_caps(const OutputStreamParams& params) override {
    color_codes_ = params.first_keyframe.buffer
                       ? get_av1_color_codes(parse_av1_sequence_header(sequence_header_obu_))
                       : params.color_codes;
    if (!params.first_keyframe.buffer) {
      const MappedBuffer mapped_buffer{params.encoded_keyframe.buffer.get()};
      const std::vector<Obu> obus = split_obus(mapped_buffer.get_bytes());
      const auto header_obu =
          std::ranges::find(obus, unsigned{GST_AV1_OBU_SEQUENCE_HEADER}, &Obu::type);
      if (header_obu == obus.end())
        throw Error{ErrorCode::encode_failed,
                    "the first packet from av1enc has no sequence header"};
      sequence_header_obu_ = rewrite_sequence_header(header_obu->payload);
    }
    const GstAV1SequenceHeaderOBU sequence_header = parse_av1_sequence_header(sequence_header_obu_);
    BitWriter writer;  // Writes an AV1CodecConfigurationRecord (av1C) for 8-bit 4:2:0.
    writer.write_bits(0x81, 8);
    writer.write_bits(sequence_header.operating_points[0].seq_level_idx, 8);
    writer.write_flag(sequence_header.operating_points[0].seq_tier);
    writer.write_bits(0b11, 5);
    writer.write_bits(sequence_header.color_config.chroma_sample_position, 2);
    writer.write_bits(0, 8);
    writer.write_bytes(sequence_header_obu_);
    Caps caps = params.caps;
    set_codec_data(caps, writer.take_bytes());
    copy_fields(parse_caps(kAv1PacketCapsString), {"stream-format", "alignment"}, caps);
    return caps;
  }

  Buffer filter_packet(const Sample& packet, const PacketContext& context) override {
    const MappedBuffer mapped_buffer{packet.buffer.get()};
    BitWriter writer;
    for (const Obu& obu : split_obus(mapped_buffer.get_bytes())) {
      if (context.is_encoded && obu.type == GST_AV1_OBU_SEQUENCE_HEADER) {
        writer.write_bytes(rewrite_sequence_header(obu.payload));
      } else if (obu.type != GST_AV1_OBU_TEMPORAL_DELIMITER) {
        writer.write_bytes(obu.bytes);
      }
    }
    return make_buffer(writer.take_bytes());
  }

 private:
  /// Returns a complete OBU with av1enc's sequence header `payload` and the output's colour tags.
  /// av1enc writes no colour description, so for 8-bit 4:2:0 the last 6 bits of `payload` are
  /// color_description_present_flag = 0, color_range, and 4 bits that are copied unchanged.
  [[nodiscard]] Bytes rewrite_sequence_header(ByteView payload) const {
    BitReader reader{payload};
    BitWriter writer;
    writer.copy_bits(reader, count_payload_bits(payload) - 6);
    if (reader.read_flag())
      throw Error{ErrorCode::encode_failed,
                  "unexpected sequence header from av1enc: color_description_present_flag is set"};
    if (writer.write_flag(color_codes_.has_color_description())) {
      for (const unsigned code :
           {color_codes_.primaries, color_codes_.transfer, color_codes_.matrix})
        writer.write_bits(code, 8);
    }
    reader.skip_bits(1);
    writer.write_flag(color_codes_.is_full_range);
    writer.copy_bits(reader, 4);
    writer.write_trailing_bits();
    Bytes obu_bytes = writer.take_bytes();
    obu_bytes.insert(obu_bytes.begin(), {GST_AV1_OBU_SEQUENCE_HEADER << 3 | kObuHasSizeFieldMask,
                                         static_cast<std::uint8_t>(obu_bytes.size())});
    return obu_bytes;
  }

  Bytes sequence_header_obu_;  // The first sequence header passed to add_parameter_sets().
  ColorCodes color_codes_;
};

}  // namespace

const Codec kAv1{.name = "AV1",
                 .media_type = "video/x-av1",
                 .packet_caps_string = kAv1PacketCapsString,
                 .raw_caps_string = "video/x-raw, format=I420",
                 .make_parser = make_instance<BitstreamParser, Av1Parser>,
                 .make_splicer = make_instance<BitstreamSplicer, Av1Splicer>};

}  // namespace medit
