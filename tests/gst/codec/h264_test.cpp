#include <algorithm>
#include <format>

#include "medit/codec/codec.h"
#include "medit/codec/nal.h"
#include "medit/gstutil/caps.h"
#include "support/check.h"
#include "support/pipeline.h"
#include "support/rng.h"

namespace medit {
namespace {

std::vector<Sample> encode_test_video(std::string_view x264_options,
                                      std::string_view size_caps_fields = "width=64,height=48") {
  test::Pipeline pipeline{
      std::format("videotestsrc num-buffers=9 pattern=ball ! video/x-raw,format=I420,{} ! x264enc "
                  "key-int-max=4 b-adapt=false option-string=\"scenecut=0:{}\" ! "
                  "video/x-h264,stream-format=avc ! appsink name=out sync=false",
                  size_caps_fields, x264_options)};
  pipeline.set_state(GST_STATE_PLAYING);
  return pipeline.pull_all_samples("out");
}

std::vector<ParsedPacketInfo> parse_packets(const std::vector<Sample>& packets) {
  const auto parser = find_codec(packets.at(0).caps).make_parser();
  parser->set_caps(packets[0].caps);
  std::vector<ParsedPacketInfo> packet_infos(packets.size());
  std::ranges::transform(packets, packet_infos.begin(), [&](const Sample& packet) {
    return parser->parse_packet(MappedBuffer{packet.buffer.get()}.get_bytes(), true);
  });
  return packet_infos;
}

/// Returns one character for each of `packets`: I for an IDR, O for an open-GOP keyframe, r for
/// another reference frame, and - for a non-reference frame.
std::string format_packet_types(const std::vector<Sample>& packets) {
  std::string type_codes;
  for (const ParsedPacketInfo& packet_info : parse_packets(packets)) {
    if (packet_info.random_access_type != RandomAccessType::none) {
      type_codes += packet_info.random_access_type == RandomAccessType::closed_gop ? 'I' : 'O';
    } else {
      type_codes += packet_info.is_reference ? 'r' : '-';
    }
  }
  return type_codes;
}

std::unique_ptr<BitstreamSplicer> make_h264_splicer() {
  return find_codec(parse_caps("video/x-h264")).make_splicer();
}

ActiveParameterSets parse_parameter_sets(const std::vector<Sample>& packets) {
  return *parse_packets(packets)[0].parameter_sets;
}

TEST(random_access_type_is_parsed_from_the_bitstream_and_ignores_container_flags) {
  EXPECT_EQ(format_packet_types(encode_test_video("bframes=0")), "IrrrIrrrI");
  EXPECT_EQ(format_packet_types(encode_test_video("bframes=1:open-gop=1")), "Ir-O-r-O-");
  EXPECT_EQ(format_packet_types(encode_test_video("bframes=0:ref=1:intra-refresh=1")), "Irrrrrrrr");
}

TEST(encoder_uses_a_parameter_set_id_that_the_source_does_not) {
  const auto splicer = make_h264_splicer();
  EXPECT(!splicer->add_parameter_sets(parse_parameter_sets(encode_test_video("sps-id=0"))));
  EXPECT(!splicer->add_parameter_sets(parse_parameter_sets(encode_test_video("sps-id=1"))));
  const auto properties =
      splicer->make_encoder_spec({parse_caps("video/x-raw")}).element_specs[0].properties;
  EXPECT_EQ(std::ranges::count(properties, std::pair<std::string, std::string>{"sps-id", "2"}), 1);
}

TEST(parameter_sets_that_cannot_share_a_sample_description_are_rejected) {
  const auto splicer = make_h264_splicer();
  EXPECT(!splicer->add_parameter_sets(parse_parameter_sets(encode_test_video("cabac=1"))));
  EXPECT_CONTAINS(
      splicer->add_parameter_sets(parse_parameter_sets(encode_test_video("cabac=0"))).value_or(""),
      "redefined");
  EXPECT_CONTAINS(splicer
                      ->add_parameter_sets(
                          parse_parameter_sets(encode_test_video("sps-id=1", "width=96,height=48")))
                      .value_or(""),
                  "video format changes");
}

TEST(consecutive_idr_pictures_have_different_idr_pic_ids) {
  const std::vector<Sample> packets = encode_test_video("bframes=0");
  const auto splicer = make_h264_splicer();
  EXPECT(!splicer->add_parameter_sets(parse_parameter_sets(packets)));
  splicer->build_caps({packets[0].caps});
  const auto filter_idr_slice = [&] {
    const Buffer output_packet =
        splicer->filter_packet(packets[0], {.random_access_type = RandomAccessType::closed_gop});
    const MappedBuffer mapped_buffer{output_packet.get()};
    const ByteView slice = split_nal_packet(mapped_buffer.get_bytes(), 4).units.back();
    return Bytes{slice.begin(), slice.end()};
  };
  const Bytes first_slice = filter_idr_slice();
  EXPECT(filter_idr_slice() != first_slice);
  EXPECT_EQ(filter_idr_slice(), first_slice);
}

TEST(mutated_packet_is_reported_as_corrupt_or_has_parameter_sets) {
  test::Rng rng{10};
  const std::vector<Sample> packets = encode_test_video("bframes=2");
  const auto parser = find_codec(packets[0].caps).make_parser();
  parser->set_caps(packets[0].caps);
  int corrupt_packet_count = 0;
  for (int i = 0; i < 5000; ++i) {
    const MappedBuffer mapped_buffer{rng.choose_element(packets).buffer.get()};
    Bytes bytes{mapped_buffer.get_bytes().begin(), mapped_buffer.get_bytes().end()};
    bytes[rng.generate_integer<std::size_t>(0, std::min<std::size_t>(bytes.size() - 1, 16))] =
        rng.generate_integer(0, 255);
    const ParsedPacketInfo packet_info = parser->parse_packet(bytes, false);
    EXPECT(!packet_info.corruption_reason.empty() || !packet_info.is_frame ||
           packet_info.parameter_sets);
    corrupt_packet_count += packet_info.corruption_reason.empty() ? 0 : 1;
  }
  EXPECT(corrupt_packet_count > 1000);
}

}  // namespace
}  // namespace medit
