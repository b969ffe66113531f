#include <gst/pbutils/codec-utils.h>

#include <algorithm>
#include <array>
#include <deque>
#include <format>

#include "medit/codec/hevc/hevc.h"
#include "medit/gstutil/caps.h"

namespace medit::hevc {
namespace {

constexpr const char* kPacketCapsString = "video/x-h265, stream-format=hvc1, alignment=au";

/// Returns an SEI NAL unit with the static HDR messages of a stream, or an empty vector if it has
/// none. A message in the configuration record takes precedence over one in `first_keyframe`.
Bytes extract_hdr_sei(const Sample& first_keyframe) {
  // The payload types of mastering display colour volume, content light level, alternative transfer
  // characteristics and ambient viewing environment.
  constexpr std::array<std::size_t, 4> kHdrSeiTypes{137, 144, 147, 148};
  const DecoderConfigRecord record = parse_config_record(first_keyframe.caps);
  const MappedBuffer mapped_buffer{first_keyframe.buffer.get()};
  std::vector<ByteView> units =
      split_nal_packet(mapped_buffer.get_bytes(), record.nal_length_size).units;
  units.insert(units.begin(), record.units.begin(), record.units.end());
  std::vector<SeiMessage> hdr_sei_messages;
  for (const ByteView unit : units) {
    if (!is_base_layer(unit) || get_nal_type(unit) != kSeiNalType) continue;
    for (const SeiMessage& message : parse_sei_messages(unit.subspan(kNalHeaderSize))) {
      if (std::ranges::count(kHdrSeiTypes, message.payload_type) >
          std::ranges::count(hdr_sei_messages, message.payload_type, &SeiMessage::payload_type))
        hdr_sei_messages.push_back(message);
    }
  }
  return hdr_sei_messages.empty() ? Bytes{}
                                  : make_sei_unit(Bytes{kSeiNalType << 1, 1}, hdr_sei_messages);
}

class HevcSplicer final : public BitstreamSplicer {
 public:
  std::optional<std::string_view> add_parameter_sets(
      const ActiveParameterSets& parameter_sets) override {
    ParameterSetParser parser;
    ParameterSets merged_sets = parameter_sets_;
    bool is_redefined = false;
    for (const Bytes& unit : parameter_sets) {
      const auto key = parser.parse_unit(unit);
      is_redefined = is_redefined || !key || !merged_sets.try_store_unit(*key, unit);
    }
    if (!parser.get_last_sps()) return kParameterSetRedefinedReason;
    const SequenceFormat format = get_sequence_format(*parser.get_last_sps());
    if (!std::exchange(has_source_format_, true)) source_format_ = format;
    if (!can_encode_with_x265(format))
      return "x265 cannot encode boundary segments in the source's pixel format";
    if (format != source_format_) return kFormatChangeReason;
    if (is_redefined) return kParameterSetRedefinedReason;
    if (!find_encoder_id(merged_sets, kVpsNalType) || !find_encoder_id(merged_sets, kSpsNalType) ||
        !find_encoder_id(merged_sets, kPpsNalType))
      return kNoFreeParameterSetIdReason;
    parameter_sets_ = std::move(merged_sets);
    has_copied_packets_ = true;
    return {};
  }

  [[nodiscard]] EncoderPipelineSpec make_encoder_spec(
      const EncoderSettings& settings) const override {
    constexpr std::array<std::pair<const char*, int>, 4> kQualityPresets{
        {{"ultrafast", 28}, {"ultrafast", 22}, {"veryfast", 18}, {"medium", 14}}};
    const auto [speed_preset, quantizer] =
        kQualityPresets.at(static_cast<std::size_t>(settings.quality));
    const ColorCodes& color_codes =
        has_copied_packets_ ? source_format_.color_codes : settings.color_codes;
    std::string x265_options = std::format(
        "info=0:open-gop=0:bframes=0:scenecut=0:rc-lookahead=0:pools=none:wpp=0:frame-threads={}:"
        "colorprim={}:transfer={}:colormatrix={}:range={}",
        std::min(settings.thread_count, 16U), color_codes.primaries, color_codes.transfer,
        color_codes.matrix, color_codes.is_full_range ? "full" : "limited");
    const bool should_favor_speed = settings.quality <= EncoderQuality::standard;
    if (should_favor_speed)
      x265_options += ":psy-rd=0:aq-mode=0:cutree=0:max-merge=1:rd=1:temporal-mvp=0:max-tu-size=16";
    // min-cu-size=32 encodes a third faster, with no visible loss if both dimensions are at least
    // this many pixels.
    constexpr int kMinDimensionForLargeCu = 720;
    if (should_favor_speed &&
        std::min(get_int_field(settings.raw_caps, "width"),
                 get_int_field(settings.raw_caps, "height")) >= kMinDimensionForLargeCu)
      x265_options += ":min-cu-size=32";
    return {{{"x265enc",
              {{"speed-preset", speed_preset},
               {"qp", std::to_string(quantizer)},
               {"log-level", "none"},
               {"option-string", x265_options}}},
             {"h265parse"}},
            parse_caps(kPacketCapsString)};
  }

  Caps build_caps(const OutputStreamParams& params) override {
    Bytes record_header =
        parse_config_record(has_copied_packets_ ? params.caps : params.encoded_keyframe.caps)
            .header;
    if (record_header.empty())
      throw Error{ErrorCode::unsupported_format,
                  "the HEVC stream has no decoder configuration record (hvcC)"};
    if (params.encoded_keyframe.caps) {
      const DecoderConfigRecord encoder_record = parse_config_record(params.encoded_keyframe.caps);
      record_header[DecoderConfigRecord::kLevelByteOffset] =
          std::max(record_header[DecoderConfigRecord::kLevelByteOffset],
                   encoder_record.header.at(DecoderConfigRecord::kLevelByteOffset));
      add_encoder_parameter_sets(params.encoded_keyframe.caps);
    }
    hdr_sei_ =
        extract_hdr_sei(has_copied_packets_ ? params.first_keyframe : params.encoded_keyframe);

    BitWriter writer;
    record_header.back() |= 3;  // lengthSizeMinusOne
    writer.write_bytes(record_header);
    if (!hdr_sei_.empty()) parameter_sets_.try_store_unit({kSeiNalType, 0}, hdr_sei_);
    writer.write_bits(hdr_sei_.empty() ? 3 : 4, 8);
    for (const unsigned nal_type : {kVpsNalType, kSpsNalType, kPpsNalType, kSeiNalType}) {
      const std::vector<ByteView> units = parameter_sets_.get_units(nal_type);
      if (units.empty()) continue;
      // 0x80 is array_completeness: the stream has no in-band parameter sets.
      writer.write_bits(nal_type == kSeiNalType ? nal_type : 0x80 | nal_type, 8);
      writer.write_bits(units.size(), 16);
      for (const ByteView unit : units) write_record_unit(writer, unit);
    }
    Caps caps = params.caps;
    set_codec_data(caps, writer.take_bytes());
    copy_fields(parse_caps(kPacketCapsString), {"stream-format", "alignment"}, caps);
    gst_codec_utils_h265_caps_set_level_tier_and_profile(caps.get(), &record_header[1],
                                                         DecoderConfigRecord::kLevelByteOffset);
    return caps;
  }

  Buffer filter_packet(const Sample& packet, const PacketContext& context) override {
    const MappedBuffer mapped_buffer{packet.buffer.get()};
    std::vector<ByteView> units =
        splitter_.split_packet(mapped_buffer.get_bytes(), packet.caps, context.is_encoded);
    std::erase_if(units, [&](ByteView unit) {
      return !is_base_layer(unit) || is_parameter_set(unit) ||
             get_nal_type(unit) >= kMinDolbyVisionNalType ||
             (context.is_encoded && !is_slice(unit));
    });
    std::deque<Bytes> rewritten_units;
    for (ByteView& unit : units) {
      if (!is_slice(unit)) continue;
      if (context.is_encoded) {
        unit = rewritten_units.emplace_back(
            replace_ue(unit, get_pps_id_bit_offset(unit), encoder_pps_id_));
      } else if (context.is_segment_start) {
        unit = rewritten_units.emplace_back(rewrite_slice_as_sequence_start(unit));
      }
    }
    if (context.is_encoded && context.random_access_type != RandomAccessType::none &&
        !hdr_sei_.empty())
      units.insert(units.begin(), hdr_sei_);
    return join_nal_units(units);
  }

 private:
  static bool is_same_format_ignoring_color(SequenceFormat encoder_format,
                                            const SequenceFormat& source_format) {
    encoder_format.color_codes = source_format.color_codes;
    return encoder_format == source_format;
  }

  static bool can_encode_with_x265(const SequenceFormat& format) {
    return format.chroma_format_idc != 0 && format.luma_bit_depth == format.chroma_bit_depth &&
           format.luma_bit_depth % 2 == 0 && format.luma_bit_depth <= 12 &&
           !format.color_codes.is_rgb() && !format.is_field_coded;
  }

  static std::optional<unsigned> find_encoder_id(const ParameterSets& parameter_sets,
                                                 unsigned nal_type) {
    return nal_type == kPpsNalType ? parameter_sets.find_free_aligned_id(nal_type)
                                   : parameter_sets.find_free_id(nal_type, 0);
  }

  /// Returns a free ID for the encoder's parameter set of `nal_type`. Throws if there is none.
  [[nodiscard]] unsigned require_encoder_id(unsigned nal_type) const {
    if (const auto free_id = find_encoder_id(parameter_sets_, nal_type)) return *free_id;
    throw Error{ErrorCode::encode_failed, "{}", kNoFreeParameterSetIdReason};
  }

  /// Adds the parameter sets in `encoder_caps` to `parameter_sets_`, renumbered to IDs that the
  /// source does not use. Encoders assign the ID 0 to every set, and have no option to change it.
  void add_encoder_parameter_sets(const Caps& encoder_caps) {
    // The offset of sps_seq_parameter_set_id in an SPS with one temporal sub-layer.
    constexpr std::size_t kSpsIdBitOffset = 120;

    const unsigned vps_id = require_encoder_id(kVpsNalType);
    const unsigned sps_id = require_encoder_id(kSpsNalType);
    encoder_pps_id_ = require_encoder_id(kPpsNalType);
    ParameterSetParser parser;
    for (Bytes unit : splitter_.store_encoder_parameter_sets(encoder_caps)) {
      const unsigned nal_type = get_nal_type(unit);
      const auto key = parser.parse_unit(unit);
      const bool has_sub_layers = nal_type == kSpsNalType && (unit.at(kNalHeaderSize) & 0x0E) != 0;
      if (is_parameter_set(unit) && (!key || key->id != 0 || has_sub_layers))
        throw Error{ErrorCode::encode_failed,
                    "cannot renumber the encoder's parameter set of NAL unit type {}: it is "
                    "invalid, has a nonzero ID or declares temporal sub-layers",
                    nal_type};
      if (nal_type == kSpsNalType && has_copied_packets_ &&
          !is_same_format_ignoring_color(get_sequence_format(*parser.get_last_sps()),
                                         source_format_))
        throw Error{ErrorCode::encode_failed,
                    "the encoder's output does not match the source's format ({}x{}, "
                    "chroma_format_idc {}, {} bits, frame coding)",
                    source_format_.width,
                    source_format_.height,
                    source_format_.chroma_format_idc,
                    source_format_.luma_bit_depth};
      if (nal_type == kVpsNalType || nal_type == kSpsNalType)
        unit.at(kNalHeaderSize) |= vps_id << 4;
      if (nal_type == kVpsNalType) parameter_sets_.try_store_unit({kVpsNalType, vps_id}, unit);
      if (nal_type == kSpsNalType)
        parameter_sets_.try_store_unit({kSpsNalType, sps_id},
                                       replace_ue(unit, kSpsIdBitOffset, sps_id));
      if (nal_type != kPpsNalType) continue;
      const Bytes pps_with_sps_id = replace_ue(unit, kNalHeaderSize * 8 + 1, sps_id);
      parameter_sets_.try_store_unit(
          {kPpsNalType, encoder_pps_id_},
          replace_ue(pps_with_sps_id, kNalHeaderSize * 8, encoder_pps_id_));
    }
  }

  /// Returns `slice` rewritten to start a coded video sequence. A CRA picture becomes a BLA
  /// picture, because a CRA would continue the previous picture order count and SPS. It also clears
  /// no_output_of_prior_pics_flag, so that the decoder outputs the frames that it has buffered.
  static Bytes rewrite_slice_as_sequence_start(ByteView slice) {
    constexpr std::uint8_t kNoOutputOfPriorPicsFlag = 0x40;
    Bytes unit{slice.begin(), slice.end()};
    const bool is_idr = GST_H265_IS_NAL_TYPE_IDR(get_nal_type(slice));
    if (!is_idr) unit[0] = GST_H265_NAL_SLICE_BLA_N_LP << 1;
    unit[kNalHeaderSize] &= ~kNoOutputOfPriorPicsFlag;
    return unit;
  }

  SequenceFormat source_format_;  // The first format passed to add_parameter_sets().
  bool has_source_format_ = false;
  bool has_copied_packets_ = false;
  ParameterSets parameter_sets_;
  unsigned encoder_pps_id_ = 0;
  Bytes hdr_sei_;
  NalPacketSplitter<parse_config_record> splitter_;
};

}  // namespace

std::unique_ptr<BitstreamSplicer> make_splicer() { return std::make_unique<HevcSplicer>(); }

}  // namespace medit::hevc
