#include <algorithm>

#include "medit/codec/h264/h264.h"

namespace medit::h264 {
namespace {

class H264Parser final : public BitstreamParser {
 public:
  void set_caps(Caps caps) override {
    const DecoderConfigRecord record = parse_config_record(caps);
    nal_length_size_ = record.nal_length_size;
    for (const Bytes& unit : record.units) store_parameter_set(unit);
    caps_ = parser_->last_sps
                ? apply_color_codes(std::move(caps), get_sps_color_codes(*parser_->last_sps))
                : caps;
  }

  ParsedPacketInfo parse_packet(ByteView packet_bytes, bool /*has_keyframe_flag*/) override {
    const NalPacket nal_packet = check_nal_packet(packet_bytes, nal_length_size_);
    if (!nal_packet.corruption_reason.empty())
      return {.corruption_reason = nal_packet.corruption_reason};

    ParsedPacketInfo packet_info{.is_reference = false, .is_frame = false};
    bool is_intra_frame = true;
    bool has_random_access_hint = false;
    referenced_keys_.clear();
    for (const ByteView unit : nal_packet.units) {
      if (is_parameter_set(unit)) {
        store_parameter_set(unit);
        packet_info.is_reference = true;
        has_random_access_hint = has_random_access_hint || get_nal_type(unit) == kSpsNalType;
      } else if (get_nal_type(unit) == GST_H264_NAL_SEI) {
        has_random_access_hint = has_random_access_hint || has_recovery_point(unit);
      } else if (is_slice(unit)) {
        if (!parse_slice_header(unit, packet_info, is_intra_frame))
          return {.corruption_reason = kInvalidSliceHeaderReason};
      }
    }
    // An intra frame is a random access point only if it has an SPS or a recovery point SEI.
    // Otherwise later frames may reference frames that precede it.
    if (packet_info.random_access_type == RandomAccessType::none && packet_info.is_frame &&
        is_intra_frame && has_random_access_hint) {
      packet_info.random_access_type = RandomAccessType::open_gop;
    }
    if (!referenced_keys_.empty())
      packet_info.parameter_sets = parameter_sets_.get_active_sets(referenced_keys_);
    return packet_info;
  }

 private:
  /// Updates `packet_info` from the slice header in `unit`, and sets `is_intra_frame` to whether
  /// all slices of the frame so far are I slices. Returns false if the header is invalid.
  bool parse_slice_header(ByteView unit, ParsedPacketInfo& packet_info, bool& is_intra_frame) {
    GstH264NalUnit nal_unit = make_nal_unit(unit);
    GstH264SliceHdr slice_header{};
    if (gst_h264_parser_parse_slice_hdr(parser_.get(), &nal_unit, &slice_header, FALSE, FALSE) !=
        GST_H264_PARSER_OK)
      return false;
    packet_info.is_reference = packet_info.is_reference || nal_unit.ref_idc != 0;
    if (detect_frame_start(slice_header)) {
      packet_info.is_frame = true;
      is_intra_frame = GST_H264_IS_I_SLICE(&slice_header);
      if (nal_unit.idr_pic_flag) packet_info.random_access_type = RandomAccessType::closed_gop;
    } else if (!slice_header.field_pic_flag) {
      is_intra_frame = is_intra_frame && GST_H264_IS_I_SLICE(&slice_header);
    }
    if (referenced_keys_.empty())
      referenced_keys_.push_back(
          {kSpsNalType, static_cast<unsigned>(slice_header.pps->sequence->id)});
    const ParameterSets::Key pps_key{kPpsNalType, static_cast<unsigned>(slice_header.pps->id)};
    if (std::ranges::count(referenced_keys_, pps_key) == 0) referenced_keys_.push_back(pps_key);
    return true;
  }

  void store_parameter_set(ByteView unit) {
    GstH264NalUnit nal_unit = make_nal_unit(unit);
    if (gst_h264_parser_parse_nal(parser_.get(), &nal_unit) == GST_H264_PARSER_OK)
      parameter_sets_.store_unit(parse_parameter_set_key(unit), unit);
  }

  static bool has_recovery_point(ByteView unit) {
    return std::ranges::any_of(parse_sei_messages(unit.subspan(1)), [](const SeiMessage& message) {
      // A first bit of 1 codes recovery_frame_cnt = 0: this frame already decodes correctly.
      return message.payload_type == GST_H264_SEI_RECOVERY_POINT && !message.payload.empty() &&
             (message.payload[0] & 0x80) != 0;
    });
  }

  /// Returns whether `slice_header` starts the first slice of a frame or of its first field, and
  /// updates `first_field_`.
  bool detect_frame_start(const GstH264SliceHdr& slice_header) {
    if (slice_header.first_mb_in_slice != 0) return false;
    const bool is_second_field =
        slice_header.field_pic_flag && first_field_ &&
        *first_field_ == std::pair{slice_header.frame_num, !slice_header.bottom_field_flag};
    first_field_.reset();
    if (slice_header.field_pic_flag && !is_second_field) {
      first_field_.emplace(slice_header.frame_num, slice_header.bottom_field_flag != 0);
    }
    return !is_second_field;
  }

  std::unique_ptr<GstH264NalParser, decltype(&gst_h264_nal_parser_free)> parser_{
      gst_h264_nal_parser_new(), gst_h264_nal_parser_free};
  unsigned nal_length_size_ = 4;
  ParameterSets parameter_sets_;
  std::vector<ParameterSets::Key> referenced_keys_;  // The sets that the current packet uses.
  // The frame_num and bottom_field_flag of a field whose second field has not been parsed.
  std::optional<std::pair<guint16, bool>> first_field_;
};

}  // namespace

std::unique_ptr<BitstreamParser> make_parser() { return std::make_unique<H264Parser>(); }

}  // namespace medit::h264
