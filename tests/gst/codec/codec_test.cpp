#include <format>

#include "medit/codec/codec.h"
#include "medit/gstutil/elements.h"
#include "support/check.h"
#include "support/pipeline.h"
#include "support/rng.h"

namespace medit {
namespace {

/// Returns whether the GStreamer in use is Debian's build, whose packages provide every encoder.
bool is_debian_gstreamer() {
  GstPlugin* plugin = gst_registry_find_plugin(gst_registry_get(), "coreelements");
  EXPECT(plugin != nullptr);
  const bool is_debian = std::string_view{gst_plugin_get_package(plugin)}.contains("Debian");
  gst_object_unref(plugin);
  return is_debian;
}

/// Returns the writable codecs whose encoder is installed. It fails the test if an encoder is
/// missing, except for x265enc and av1enc on builds other than Debian's: conda-forge has neither.
std::vector<const Codec*> find_installed_codecs() {
  std::vector<const Codec*> installed_codecs;
  for (const Codec* codec : get_writable_codecs()) {
    const EncoderPipelineSpec encoder_spec =
        codec->make_splicer()->make_encoder_spec({Caps{gst_caps_from_string("video/x-raw")}});
    const std::string& factory_name = encoder_spec.element_specs[0].factory_name;
    const bool is_optional =
        !is_debian_gstreamer() && (factory_name == "x265enc" || factory_name == "av1enc");
    if (is_optional && !test::is_element_installed(factory_name)) continue;
    require_element(factory_name);
    installed_codecs.push_back(codec);
  }
  EXPECT(installed_codecs.size() >= (is_debian_gstreamer() ? 4U : 2U));
  return installed_codecs;
}

/// Returns 8 frames, encoded with the boundary segment encoder of `codec`.
std::vector<Sample> encode_test_packets(const Codec& codec) {
  const EncoderPipelineSpec encoder_spec =
      codec.make_splicer()->make_encoder_spec({Caps{gst_caps_from_string("video/x-raw")}});
  std::string pipeline_description =
      "videotestsrc num-buffers=8 pattern=ball ! video/x-raw,format=I420,width=96,height=64";
  for (const ElementSpec& element_spec : encoder_spec.element_specs) {
    pipeline_description += " ! " + element_spec.factory_name;
    for (const auto& [property_name, value] : element_spec.properties)
      pipeline_description += std::format(" {}=\"{}\"", property_name, value);
  }
  test::Pipeline pipeline{
      std::format("{} ! {} ! appsink name=out sync=false", pipeline_description,
                  take_string(gst_caps_to_string(encoder_spec.output_caps.get())))};
  pipeline.set_state(GST_STATE_PLAYING);
  return pipeline.pull_all_samples("out");
}

TEST(encoder_output_has_one_keyframe_and_is_accepted_by_the_splicer) {
  for (const Codec* codec : find_installed_codecs()) {
    const std::vector<Sample> packets = encode_test_packets(*codec);
    EXPECT_EQ(packets.size(), 8);
    const auto parser = codec->make_parser();
    parser->set_caps(packets[0].caps);
    for (const Sample& packet : packets) {
      const ParsedPacketInfo packet_info =
          parser->parse_packet(MappedBuffer{packet.buffer.get()}.get_bytes(), false);
      EXPECT(packet_info.random_access_type ==
             (&packet == packets.data() ? RandomAccessType::closed_gop : RandomAccessType::none));
      EXPECT(packet_info.is_frame && packet_info.parameter_sets &&
             !codec->make_splicer()->add_parameter_sets(*packet_info.parameter_sets));
    }
  }
}

TEST(random_bytes_are_reported_as_corrupt) {
  test::Rng rng{16};
  for (const Codec* codec : find_installed_codecs()) {
    const auto parser = codec->make_parser();
    parser->set_caps(encode_test_packets(*codec)[0].caps);
    int corrupt_packet_count = 0;
    for (int i = 0; i < 2000; ++i) {
      Bytes random_bytes(rng.generate_integer(1, 200));
      for (auto& byte : random_bytes) byte = rng.generate_integer(0, 255);
      corrupt_packet_count +=
          parser->parse_packet(random_bytes, false).corruption_reason.empty() ? 0 : 1;
    }
    EXPECT(corrupt_packet_count > 1500);
  }
}

}  // namespace
}  // namespace medit
