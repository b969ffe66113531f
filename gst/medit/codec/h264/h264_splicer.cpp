#include <gst/pbutils/codec-utils.h>

#include <algorithm>
#include <array>
#include <deque>
#include <format>
#include <tuple>

#include "medit/codec/h264/h264.h"
#include "medit/gstutil/caps.h"

namespace medit::h264 {
namespace {

constexpr const char* kPacketCapsString = "video/x-h264, stream-format=avc, alignment=au";

/// Returns the fields of `sps` that must be equal in all sequences of one sample description.
auto get_frame_format(const GstH264SPS& sps) {
  return std::tuple{sps.frame_cropping_flag ? sps.crop_rect_width : sps.width,
                    sps.frame_cropping_flag ? sps.crop_rect_height : sps.height,
                    sps.chroma_format_idc, sps.bit_depth_luma_minus8, sps.bit_depth_chroma_minus8};
}

class H264Splicer final : public BitstreamSplicer {
 public:
  std::optional<std::string_view> add_parameter_sets(
      const ActiveParameterSets& parameter_sets) override {
    const GstH264SPS sps = parse_sps(parameter_sets[0]);
    if (!source_sps_) source_sps_ = std::make_unique<GstH264SPS>(sps);
    if (!can_encode_with_x264(sps))
      return "x264 cannot encode boundary segments in the source's pixel format";
    if (get_frame_format(sps) != get_frame_format(*source_sps_) ||
        get_sps_color_codes(sps) != get_sps_color_codes(*source_sps_)) {
      return kFormatChangeReason;
    }
    ParameterSets merged_sets = parameter_sets_;
    for (const Bytes& unit : parameter_sets) {
      if (!merged_sets.try_store_unit(parse_parameter_set_key(unit), unit))
        return kParameterSetRedefinedReason;
    }
    const auto free_id = find_free_shared_id(merged_sets);
    if (!free_id) return kNoFreeParameterSetIdReason;
    parameter_sets_ = std::move(merged_sets);
    encoder_sps_id_ = *free_id;
    has_copied_packets_ = true;
    return {};
  }

  [[nodiscard]] EncoderPipelineSpec make_encoder_spec(
      const EncoderSettings& settings) const override {
    const Caps& raw_caps = settings.raw_caps;
    struct QualityPreset {
      const char* speed_preset;
      int quantizer;
      const char* x264_options;
    };
    // A constant quantiser produces uniform quality, and avoids the lookahead that CRF requires.
    // Without fast-pskip=0, x264 codes a slow fade as skip blocks, which repeat the previous frame.
    constexpr std::array<QualityPreset, 4> kQualityPresets{{
        {"ultrafast", 28, ":deblock=0,0"},
        {"ultrafast", 22, ":deblock=0,0:8x8dct=1:fast-pskip=0:dct-decimate=0:deadzone-inter=14"},
        {"veryfast", 18, ":fast-pskip=0"},
        {"medium", 14, ":fast-pskip=0"},
    }};
    const QualityPreset& preset = kQualityPresets.at(static_cast<std::size_t>(settings.quality));
    // x264's quantiser scale includes QpBdOffset, which is 6 for each bit of depth above 8.
    const int qp_offset = get_string_field(raw_caps, "format").ends_with("_10LE") ? 12 : 0;
    std::string x264_options =
        std::format("stitchable=1:bframes=0:scenecut=0{}", preset.x264_options);
    // Old and new versions of x264 code 8x8 transforms in 4:4:4 incompatibly.
    if (has_copied_packets_ &&
        (source_sps_->profile_idc < GST_H264_PROFILE_HIGH || source_sps_->chroma_format_idc == 3))
      x264_options += ":8x8dct=0";
    if (has_copied_packets_ && source_sps_->profile_idc == GST_H264_PROFILE_BASELINE) {
      x264_options += ":cabac=0:weightp=0";
    }
    return {
        {{"x264enc",
          {{"speed-preset", preset.speed_preset},
           {"pass", "quant"},
           {"quantizer", std::to_string(preset.quantizer + qp_offset)},
           {"threads", std::to_string(settings.thread_count)},
           {"sps-id", std::to_string(encoder_sps_id_)},
           {"aud", "false"},
           {"option-string", x264_options}}}},
        parse_caps(
            std::format("{}, profile={}", kPacketCapsString, get_max_profile(raw_caps)).c_str())};
  }

  Caps build_caps(const OutputStreamParams& params) override {
    if (params.encoded_keyframe.caps) add_encoder_parameter_sets(params);
    if (params.first_keyframe.buffer)
      pending_version_sei_ = extract_x264_version_sei(params.first_keyframe);
    Caps caps = params.caps;
    const Bytes record_bytes = serialize_config_record();
    set_codec_data(caps, record_bytes);
    copy_fields(parse_caps(kPacketCapsString), {"stream-format", "alignment"}, caps);
    gst_codec_utils_h264_caps_set_level_and_profile(caps.get(), &record_bytes[1], 3);
    return caps;
  }

  Buffer filter_packet(const Sample& packet, const PacketContext& context) override {
    const MappedBuffer mapped_buffer{packet.buffer.get()};
    const std::vector<ByteView> input_units =
        splitter_.split_packet(mapped_buffer.get_bytes(), packet.caps, context.is_encoded);
    std::vector<ByteView> units = input_units;
    std::erase_if(units, [&](ByteView unit) {
      return is_parameter_set(unit) ||
             (context.is_encoded && get_nal_type(unit) == GST_H264_NAL_SEI);
    });
    std::deque<Bytes> rewritten_units;
    for (ByteView& unit : units) {
      if (context.is_encoded && should_rewrite_pps_id_ && is_slice(unit))
        unit = rewritten_units.emplace_back(rewrite_pps_id(unit));
    }
    if (context.random_access_type != RandomAccessType::closed_gop) last_idr_pic_id_.reset();
    if (context.random_access_type == RandomAccessType::none && rewritten_units.empty() &&
        units.size() == input_units.size() && splitter_.get_nal_length_size() == 4) {
      return Buffer{gst_buffer_copy(packet.buffer.get())};
    }
    if (context.random_access_type == RandomAccessType::closed_gop)
      deduplicate_idr_pic_id(units, rewritten_units);
    if (context.random_access_type != RandomAccessType::none) {
      const bool has_delimiter = get_nal_type(units[0]) == GST_H264_NAL_AU_DELIMITER;
      const std::vector<ByteView> parameter_set_units = parameter_sets_.get_units();
      units.insert(units.begin() + (has_delimiter ? 1 : 0), parameter_set_units.begin(),
                   parameter_set_units.end());
    }
    const Bytes version_sei = std::exchange(pending_version_sei_, {});
    if (!version_sei.empty() && (context.is_encoded || extract_x264_version_sei(packet).empty()))
      insert_unit_before_slices(units, version_sei);
    return join_nal_units(units);
  }

 private:
  /// Returns an ID that is unused by both the SPSs and the PPSs in `parameter_sets`, because x264
  /// assigns the same ID to its SPS and its PPS. Returns nullopt if there is none, or if the set
  /// count is at the limit of avcC.
  static std::optional<unsigned> find_free_shared_id(const ParameterSets& parameter_sets) {
    constexpr std::size_t kMaxSpsCount = 31;
    constexpr std::size_t kMaxPpsCount = 255;
    if (parameter_sets.get_units(kSpsNalType).size() >= kMaxSpsCount ||
        parameter_sets.get_units(kPpsNalType).size() >= kMaxPpsCount)
      return {};
    for (unsigned id = 0; id < GST_H264_MAX_SPS_COUNT; ++id) {
      if (!parameter_sets.contains({kSpsNalType, id}) &&
          !parameter_sets.contains({kPpsNalType, id}))
        return id;
    }
    return {};
  }

  /// Adds the encoder's SPS and PPS to `parameter_sets_`, with IDs that the source does not use.
  void add_encoder_parameter_sets(const OutputStreamParams& params) {
    const std::vector<Bytes>& encoder_sets =
        splitter_.store_encoder_parameter_sets(params.encoded_keyframe.caps);
    if (encoder_sets.size() != 2)
      throw Error{ErrorCode::encode_failed,
                  "the encoder wrote {} parameter sets; expected one SPS and one PPS",
                  encoder_sets.size()};
    GstH264SPS sps = parse_sps(encoder_sets[0]);
    // The encoder's SPS is rewritten with the source's profile, which must therefore include
    // every coding tool that the encoder uses.
    if (has_copied_packets_ && (get_frame_format(sps) != get_frame_format(*source_sps_) ||
                                sps.profile_idc > source_sps_->profile_idc))
      throw Error{ErrorCode::encode_failed,
                  "the encoder's output (profile_idc {}) does not match the source (profile_idc "
                  "{}) in profile, frame size, chroma format or bit depth",
                  sps.profile_idc, source_sps_->profile_idc};
    if (sps.pic_order_cnt_type == 1 || sps.scaling_matrix_present_flag ||
        sps.qpprime_y_zero_transform_bypass_flag)
      throw Error{ErrorCode::encode_failed,
                  "cannot rewrite the encoder's SPS: it uses pic_order_cnt_type 1, scaling "
                  "matrices or lossless coding"};
    Bytes pps_unit = encoder_sets[1];
    encoder_pps_id_ = encoder_sps_id_;
    if (parse_parameter_set_key(encoder_sets[0]).id != encoder_sps_id_ ||
        parse_parameter_set_key(pps_unit).id != encoder_sps_id_) {
      // Encoders other than x264 have no option for the IDs, so their output is renumbered.
      const auto free_id = parameter_sets_.find_free_aligned_id(kPpsNalType);
      if (!free_id || parse_parameter_set_key(pps_unit).id != 0)
        throw Error{ErrorCode::encode_failed, "{}", kNoFreeParameterSetIdReason};
      encoder_pps_id_ = *free_id;
      pps_unit = replace_ue(replace_ue(pps_unit, 9, encoder_sps_id_), 8, encoder_pps_id_);
      sps.id = static_cast<int>(encoder_sps_id_);
      should_rewrite_pps_id_ = true;
    }
    parameter_sets_.try_store_unit(
        {kSpsNalType, encoder_sps_id_},
        rewrite_sps(sps, has_copied_packets_ ? *source_sps_
                                             : apply_sps_color_codes(sps, params.color_codes)));
    parameter_sets_.try_store_unit({kPpsNalType, encoder_pps_id_}, pps_unit);
  }

  [[nodiscard]] Bytes rewrite_pps_id(ByteView unit) const {
    const Bytes rbsp_prefix = unescape_nal_prefix(unit);
    BitReader reader{rbsp_prefix};
    skip_to_pps_id(reader);
    return replace_ue(unit, reader.get_bit_offset(), encoder_pps_id_);
  }

  static void skip_to_pps_id(BitReader& reader) {
    reader.skip_bits(8);
    reader.read_ue();  // first_mb_in_slice
    reader.read_ue();  // slice_type
  }

  [[nodiscard]] Bytes serialize_config_record() const {
    const std::vector<ByteView> sps_units = parameter_sets_.get_units(kSpsNalType);
    unsigned profile_idc = 0;
    unsigned constraint_flags = 0xFF;
    unsigned level_idc = 0;
    for (const ByteView unit : sps_units) {
      profile_idc = std::max<unsigned>(profile_idc, unit[1]);
      constraint_flags &= unit[2];
      level_idc = std::max<unsigned>(level_idc, unit[3]);
    }
    BitWriter writer;
    for (const unsigned byte : {1U, profile_idc, constraint_flags, level_idc, 0xFFU})
      writer.write_bits(byte, 8);
    writer.write_bits(0xE0 | sps_units.size(), 8);
    for (const ByteView unit : sps_units) write_record_unit(writer, unit);
    writer.write_bits(parameter_sets_.get_units(kPpsNalType).size(), 8);
    for (const ByteView unit : parameter_sets_.get_units(kPpsNalType))
      write_record_unit(writer, unit);
    if (has_chroma_fields(profile_idc)) {
      const GstH264SPS first_sps = parse_sps(sps_units[0]);
      writer.write_bits(0xFC | first_sps.chroma_format_idc, 8);
      writer.write_bits(0xF8 | first_sps.bit_depth_luma_minus8, 8);
      writer.write_bits(0xF8 | first_sps.bit_depth_chroma_minus8, 8);
      writer.write_bits(0, 8);
    }
    return writer.take_bytes();
  }

  static bool can_encode_with_x264(const GstH264SPS& sps) {
    constexpr std::array kProfiles{GST_H264_PROFILE_BASELINE, GST_H264_PROFILE_MAIN,
                                   GST_H264_PROFILE_HIGH,     GST_H264_PROFILE_HIGH10,
                                   GST_H264_PROFILE_HIGH_422, GST_H264_PROFILE_HIGH_444};
    return std::ranges::count(kProfiles, sps.profile_idc) > 0 && sps.chroma_format_idc != 0 &&
           !sps.separate_colour_plane_flag && !get_sps_color_codes(sps).is_rgb() &&
           sps.bit_depth_luma_minus8 == sps.bit_depth_chroma_minus8 &&
           (sps.bit_depth_luma_minus8 == 0 || sps.bit_depth_luma_minus8 == 2);
  }

  /// Returns the highest profile that x264 may use for `raw_caps`. x264 declares the lowest profile
  /// that its settings require.
  static const char* get_max_profile(const Caps& raw_caps) {
    const std::string_view pixel_format = get_string_field(raw_caps, "format");
    if (pixel_format.starts_with("Y444")) return "high-4:4:4";
    if (pixel_format == "Y42B" || pixel_format.starts_with("I422")) return "high-4:2:2";
    return pixel_format.ends_with("_10LE") ? "high-10" : "high";
  }

  /// Advances `reader` from the start of an IDR slice to its idr_pic_id.
  void skip_to_idr_pic_id(BitReader& reader) const {
    skip_to_pps_id(reader);
    BitReader pps_reader{parameter_sets_.at({kPpsNalType, reader.read_ue()}).subspan(1)};
    pps_reader.read_ue();
    const GstH264SPS sps = parse_sps(parameter_sets_.at({kSpsNalType, pps_reader.read_ue()}));
    reader.skip_bits(sps.log2_max_frame_num_minus4 + 4);
    if (!sps.frame_mbs_only_flag && reader.read_flag()) reader.skip_bits(1);
  }

  /// Rewrites idr_pic_id in the slices of `units` if it equals `last_idr_pic_id_`, because
  /// consecutive IDR pictures must have different IDs. `rewritten_units` owns the new slices.
  void deduplicate_idr_pic_id(std::vector<ByteView>& units, std::deque<Bytes>& rewritten_units) {
    const std::optional<unsigned> previous_idr_pic_id = last_idr_pic_id_;
    for (ByteView& unit : units) {
      if (get_nal_type(unit) != GST_H264_NAL_SLICE_IDR) continue;
      const Bytes rbsp_prefix = unescape_nal_prefix(unit);
      BitReader reader{rbsp_prefix};
      skip_to_idr_pic_id(reader);
      const std::size_t id_bit_offset = reader.get_bit_offset();
      last_idr_pic_id_ = reader.read_ue();
      if (last_idr_pic_id_ != previous_idr_pic_id) return;

      last_idr_pic_id_ = *previous_idr_pic_id == 0 ? 15 : ((*previous_idr_pic_id + 1) ^ 1) - 1;
      unit = rewritten_units.emplace_back(replace_ue(unit, id_bit_offset, *last_idr_pic_id_));
    }
  }

  std::unique_ptr<GstH264SPS> source_sps_;  // The first SPS passed to add_parameter_sets().
  bool has_copied_packets_ = false;
  ParameterSets parameter_sets_;
  Bytes pending_version_sei_;  // The SEI unit for the first output packet; empty after that packet.
  unsigned encoder_sps_id_ = 0;
  unsigned encoder_pps_id_ = 0;
  bool should_rewrite_pps_id_ = false;
  NalPacketSplitter<parse_config_record> splitter_;
  // The idr_pic_id of the last packet, or nullopt if it was not an IDR picture.
  std::optional<unsigned> last_idr_pic_id_;
};

}  // namespace

std::unique_ptr<BitstreamSplicer> make_splicer() { return std::make_unique<H264Splicer>(); }

}  // namespace medit::h264
