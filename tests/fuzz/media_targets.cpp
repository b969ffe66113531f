#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <format>
#include <map>

#include "fuzz/targets.h"
#include "medit/codec/codec.h"
#include "medit/demux/file.h"
#include "medit/demux/mp4/mp4_metadata.h"
#include "medit/demux/mp4/qtdemux_fixes.h"
#include "medit/gstutil/caps.h"
#include "medit/gstutil/sync_pipeline.h"

namespace medit::fuzz {
namespace {

constexpr std::string_view kPacketSeparator = "<packet>";
constexpr int kFrameWidth = 96;
constexpr int kFrameHeight = 64;

/// Removes the bytes up to and including the next kPacketSeparator from `input`, and returns them
/// without the separator.
Bytes take_chunk(std::string_view& input) {
  const std::string_view chunk = input.substr(0, input.find(kPacketSeparator));
  input.remove_prefix(std::min(chunk.size() + kPacketSeparator.size(), input.size()));
  return {chunk.begin(), chunk.end()};
}

/// Returns a keyframe from the encoder of `splicer`. It is cached as a caps string and bytes,
/// because the leak tracer would report cached GStreamer objects.
Sample get_encoded_keyframe(const BitstreamSplicer& splicer) {
  static std::map<std::string, std::pair<std::string, Bytes>> keyframe_cache;
  const Caps raw_caps =
      parse_caps(std::format("video/x-raw, format=I420, width={}, height={}, framerate=25/1",
                             kFrameWidth, kFrameHeight)
                     .c_str());
  const EncoderPipelineSpec encoder_spec = splicer.make_encoder_spec({raw_caps});
  const ElementSpec& encoder_element_spec = encoder_spec.element_specs[0];
  // The cache key omits the properties of the other encoders: their colour tags vary with the
  // input, and do not affect the fields that the splicer rewrites.
  const std::string cache_key = encoder_element_spec.factory_name == "x264enc"
                                    ? std::format("{}", encoder_element_spec.properties)
                                    : encoder_element_spec.factory_name;
  auto& [caps_string, keyframe_bytes] = keyframe_cache[cache_key];
  if (caps_string.empty()) {
    SyncPipeline pipeline{
        {encoder_spec.element_specs, encoder_spec.output_caps},
        [&, &cache_entry = keyframe_cache[cache_key]](const Sample& packet) {
          const MappedBuffer mapped_buffer{packet.buffer.get()};
          cache_entry = {take_string(gst_caps_to_string(packet.caps.get())),
                         {mapped_buffer.get_bytes().begin(), mapped_buffer.get_bytes().end()}};
        }};
    const Buffer frame = make_buffer(Bytes(kFrameWidth * kFrameHeight * 3 / 2));
    frame->pts = 0;
    pipeline.push_sample({raw_caps, frame});
    pipeline.finish_stream();
  }
  return {parse_caps(caps_string.c_str()), make_buffer(keyframe_bytes)};
}

void splice_packets(const Codec& codec, const Caps& caps, std::string_view input) {
  const auto parser = codec.make_parser();
  parser->set_caps(caps);
  const auto splicer = codec.make_splicer ? codec.make_splicer() : nullptr;
  std::vector<std::pair<Sample, RandomAccessType>> copied_packets;
  while (!input.empty()) {
    const Bytes packet = take_chunk(input);
    if (packet.empty()) continue;
    const ParsedPacketInfo packet_info = parser->parse_packet(packet, copied_packets.empty());
    if (splicer && packet_info.corruption_reason.empty() && packet_info.parameter_sets &&
        packet_info.is_frame && !splicer->add_parameter_sets(*packet_info.parameter_sets))
      copied_packets.push_back(
          {{parser->get_caps(), make_buffer(packet)}, packet_info.random_access_type});
  }
  if (copied_packets.empty()) return;
  const Sample encoded_keyframe = get_encoded_keyframe(*splicer);
  splicer->build_caps({copied_packets[0].first.caps, encoded_keyframe, copied_packets[0].first});
  for (const auto& [packet, random_access_type] : copied_packets) {
    const bool is_segment_start = random_access_type == RandomAccessType::closed_gop ||
                                  random_access_type == RandomAccessType::cra;
    if (is_segment_start)
      splicer->filter_packet(encoded_keyframe, {RandomAccessType::closed_gop, true, true});
    splicer->filter_packet(packet, {random_access_type, false, is_segment_start});
  }
}

}  // namespace

/// The first byte of `input` selects the codec. The decoder configuration record and the packets
/// follow it, separated by kPacketSeparator.
void fuzz_bitstream(std::string_view input) {
  constexpr std::array kMediaTypes{"video/x-h264", "video/x-h265", "video/x-vp9",
                                   "video/x-av1",  "video/x-vp8",  "video/mpeg"};
  if (input.empty()) return;
  Caps caps = parse_caps(kMediaTypes.at(static_cast<unsigned char>(input[0]) % kMediaTypes.size()));
  input.remove_prefix(1);
  if (const Bytes config_record = take_chunk(input); !config_record.empty())
    set_codec_data(caps, config_record);
  try_operation([&] { splice_packets(find_codec(caps), caps, input); });
}

void fuzz_mp4_boxes(std::string_view input) {
  const int memory_fd = memfd_create("movie", 0);
  assert_invariant(write(memory_fd, input.data(), input.size()) == std::ssize(input),
                   "the input is written to the memfd");
  try_operation([&] {
    File file{std::format("/proc/self/fd/{}", memory_fd)};
    std::ignore = parse_mp4_metadata(file);
  });
  close(memory_fd);
  Bytes box_bytes{input.begin(), input.end()};
  patch_moov_box(find_box(box_bytes, "moov"), StreamKind::video);
}

}  // namespace medit::fuzz
