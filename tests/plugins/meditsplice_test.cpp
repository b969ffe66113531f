#include <gst/check/gstharness.h>

#include <algorithm>
#include <format>

#include "medit/gstutil/elements.h"
#include "support/check.h"
#include "support/pipeline.h"
#include "support/rng.h"
#include "support/test_media.h"

namespace medit {
namespace {

using test::expand_ranges;
using test::Pipeline;
using test::TestVideo;

Pipeline make_render_pipeline(std::string_view source_path, std::string_view cut_list_json,
                              std::string_view muxer_description = "mp4mux") {
  test::write_file("edit.json", cut_list_json);
  return Pipeline{
      std::format("meditsplice location={} cuts=edit.json name=e  {} name=m ! filesink "
                  "location=out  e.video ! queue ! m.  e.audio ! queue ! m.",
                  source_path, muxer_description)};
}

guint64 get_copied_frame_count(const Pipeline& pipeline) {
  guint64 frame_count = 0;
  const GstStructure* plan_structure =
      gst_message_get_structure(pipeline.get_messages(GST_MESSAGE_ELEMENT).at(0).get());
  EXPECT(gst_structure_get_uint64(plan_structure, "copied-frames", &frame_count));
  return frame_count;
}

TEST(output_has_one_caps_event_and_a_constant_reorder_delay) {
  GstHarness* harness = gst_harness_new_with_padnames("meditsplice", nullptr, "video");
  g_object_set(harness->element, "location", TestVideo{}.write_file().c_str(), "cuts",
               test::write_file("edit.json", "[[6.4, 8.6], [1.2, 1.24], [0.4, 2.4]]").c_str(),
               nullptr);
  gst_harness_play(harness);
  std::vector<Time> dts_values;
  std::vector<Time> pts_values;
  for (GstBuffer* buffer = nullptr; gst_harness_pull_until_eos(harness, &buffer) && buffer;) {
    const Buffer packet{buffer};
    EXPECT(packet->dts <= packet->pts);
    dts_values.push_back(from_clock_time(packet->dts));
    pts_values.push_back(from_clock_time(packet->pts));
  }
  std::ranges::sort(pts_values);
  EXPECT_EQ(pts_values.size(), 106);
  for (int i = 0; i < std::ssize(pts_values); ++i) {
    EXPECT_EQ(pts_values[i], pts_values[0] + i * 40ms);
    EXPECT_EQ(dts_values[i], pts_values[i] - 80ms);
  }
  int caps_event_count = 0;
  while (const GstRef<GstEvent> event{gst_harness_try_pull_event(harness)})
    caps_event_count += GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS ? 1 : 0;
  EXPECT_EQ(caps_event_count, 1);
  gst_harness_teardown(harness);
}

TEST(muxed_output_is_frame_exact_and_stream_copies_complete_gops) {
  const std::string source_path = TestVideo{}.write_file();
  for (const char* muxer_description : {"mp4mux", "qtmux", "matroskamux"}) {
    Pipeline pipeline =
        make_render_pipeline(source_path, "[[6.4, 10], [0, 2.4]]", muxer_description);
    EXPECT_EQ(pipeline.run_until_eos(), "");
    EXPECT_EQ(get_copied_frame_count(pipeline), 75 + 59);
    EXPECT_EQ(test::decode_frame_indices("out"), expand_ranges({{160, 250}, {0, 60}}));
  }
}

TEST(sets_muxer_latency_unless_already_configured) {
  const std::string source_path = TestVideo{}.write_file();
  for (const auto& [muxer_description, expected_latency] :
       {std::pair{"mp4mux", Time{5s}}, {"qtmux latency=7", 7ns}}) {
    Pipeline pipeline = make_render_pipeline(source_path, "[[0, 1]]", muxer_description);
    EXPECT_EQ(pipeline.run_until_eos(), "");
    guint64 latency = 0;
    g_object_get(pipeline.get_element("m").get(), "latency", &latency, nullptr);
    EXPECT_EQ(from_clock_time(latency), expected_latency);
  }
}

TEST(random_cuts_are_frame_exact) {
  test::Rng rng{13};
  const std::string source_path = TestVideo{}.write_file();
  std::vector<std::string> cut_json_texts;
  std::vector<int> expected_frame_indices;
  for (int i = 0; i < 60; ++i) {
    const int start_frame_index =
        rng.generate_bool(4) ? 25 * rng.generate_integer(0, 9) : rng.generate_integer(0, 249);
    const int end_frame_index =
        std::min(start_frame_index + (rng.generate_bool(3) ? 1 : rng.generate_integer(2, 60)), 250);
    cut_json_texts.push_back(
        std::format("[{}, {}]", start_frame_index / 25.0, end_frame_index / 25.0));
    std::ranges::copy(expand_ranges({{start_frame_index, end_frame_index}}),
                      std::back_inserter(expected_frame_indices));
  }
  EXPECT_EQ(make_render_pipeline(source_path,
                                 std::format("[{}]", test::join_strings(cut_json_texts, ",")))
                .run_until_eos(),
            "");
  EXPECT_EQ(test::decode_frame_indices("out"), expected_frame_indices);
}

TEST(unsupported_codec_falls_back_to_full_reencode) {
  Pipeline pipeline = make_render_pipeline(TestVideo{.encoder_description = "jpegenc"}.write_file(),
                                           "[[3, 4], [1, 2]]");
  EXPECT_EQ(pipeline.run_until_eos(), "");
  EXPECT_EQ(get_copied_frame_count(pipeline), 0);
  EXPECT_EQ(test::decode_frame_indices("out"), expand_ranges({{75, 100}, {25, 50}}));
}

TEST(interrupted_render_posts_an_error) {
  TestVideo{}.write_file();
  test::write_file("edit.json", "[[0.2, 0.8]]");
  Pipeline pipeline{"meditsplice location=in.mov cuts=edit.json ! appsink max-buffers=1"};
  pipeline.set_state(GST_STATE_PLAYING);
  EXPECT(!pipeline.perform_seek(0, 1s));
  pipeline.set_state(GST_STATE_READY);
  EXPECT_CONTAINS(get_message_text(pipeline.wait_for_message(GST_MESSAGE_ERROR).get()),
                  "edit.json: cut 1: interrupted");
}

TEST(missing_encoder_error_names_the_package) {
  const std::string source_path = TestVideo{}.write_file();
  const GstRef<GstElementFactory> x264_factory{gst_element_factory_find("x264enc")};
  gst_registry_remove_feature(gst_registry_get(), GST_PLUGIN_FEATURE(x264_factory.get()));
  EXPECT_CONTAINS(make_render_pipeline(source_path, "[[0.5, 2]]").run_until_eos(),
                  "x264enc is missing; install gstreamer1.0-plugins-ugly");
}

}  // namespace
}  // namespace medit
