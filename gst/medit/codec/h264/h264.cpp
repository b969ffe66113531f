#include "medit/codec/h264/h264.h"

#include <algorithm>
#include <array>

#include "medit/codec/descriptors.h"
#include "medit/gstutil/caps.h"

namespace medit::h264 {

ParameterSets::Key parse_parameter_set_key(ByteView unit) {
  const Bytes rbsp_prefix = unescape_nal_prefix(unit);
  BitReader reader{rbsp_prefix};
  reader.skip_bits(get_nal_type(unit) == kSpsNalType ? 32 : 8);
  return {get_nal_type(unit), reader.read_ue()};
}

DecoderConfigRecord parse_config_record(const Caps& caps) {
  DecoderConfigRecord record;
  if (!get_codec_data(caps)) return record;
  const MappedBuffer mapped_buffer{get_codec_data(caps)};
  BitReader reader{mapped_buffer.get_bytes()};
  reader.skip_bits(38);
  record.nal_length_size = reader.read_bits(2) + 1;
  for (const unsigned count_mask : {0x1F, 0xFF}) {
    for (const ByteView unit : read_record_units(reader, reader.read_bits(8) & count_mask)) {
      record.units.emplace_back(unit.begin(), unit.end());
    }
  }
  return record;
}

Bytes extract_x264_version_sei(const Sample& packet) {
  constexpr std::array<std::uint8_t, 4> kX264UuidPrefix{0xDC, 0x45, 0xE9, 0xBD};
  const MappedBuffer mapped_buffer{packet.buffer.get()};
  for (const ByteView unit :
       split_nal_packet(mapped_buffer.get_bytes(), parse_config_record(packet.caps).nal_length_size)
           .units) {
    if (get_nal_type(unit) != GST_H264_NAL_SEI) continue;
    for (const SeiMessage& message : parse_sei_messages(unit.subspan(1))) {
      if (message.payload_type == GST_H264_SEI_USER_DATA_UNREGISTERED &&
          message.payload.size() > kX264UuidPrefix.size() &&
          std::equal(kX264UuidPrefix.begin(), kX264UuidPrefix.end(), message.payload.begin())) {
        return make_sei_unit(unit.first(1), {message});
      }
    }
  }
  return {};
}

void insert_unit_before_slices(std::vector<ByteView>& units, ByteView unit) {
  if (!unit.empty()) units.insert(std::ranges::find_if(units, is_slice), unit);
}

namespace {

Buffer prepend_encoder_sei(const Sample& first_keyframe, const Sample& keyframe) {
  const Bytes version_sei = extract_x264_version_sei(first_keyframe);
  if (version_sei.empty() || parse_config_record(keyframe.caps).nal_length_size != 4)
    return keyframe.buffer;
  const MappedBuffer mapped_buffer{keyframe.buffer.get()};
  std::vector<ByteView> units = split_nal_packet(mapped_buffer.get_bytes(), 4).units;
  insert_unit_before_slices(units, version_sei);
  return join_nal_units(units);
}

}  // namespace
}  // namespace medit::h264

namespace medit {

const Codec kH264{
    .name = "H.264",
    .media_type = "video/x-h264",
    .packet_caps_string = "video/x-h264, stream-format={avc, avc3}, alignment=au",
    .raw_caps_string = "video/x-raw, format={I420, Y42B, Y444, I420_10LE, I422_10LE, Y444_10LE}",
    .stream_parser_name = "h264parse",
    .make_parser = h264::make_parser,
    .make_splicer = h264::make_splicer,
    .prepend_encoder_sei = h264::prepend_encoder_sei};

}  // namespace medit
