#include <format>

#include "support/check.h"
#include "support/model_server.h"
#include "support/pipeline.h"
#include "support/test_media.h"

namespace medit {
namespace {

using Server = test::ModelServer;

std::string make_mllm_sink_description(const Server& server) {
  return "videotestsrc num-buffers=60 ! meditmllmsink location=edit.json " +
         server.format_element_properties();
}

std::string make_live_source_description(const Server& server, std::string_view sink_description) {
  g_setenv("MEDIT_CACHE_MIB", "0", TRUE);
  return std::format("meditlivesrc location={} {} ! {}", test::TestVideo{}.write_file(),
                     server.format_element_properties(), sink_description);
}

/// Sets `pipeline` to PLAYING without waiting: the state change cannot complete until the model
/// responds.
void start_playback_async(const test::Pipeline& pipeline) {
  gst_element_set_state(pipeline.get_gst_pipeline(), GST_STATE_PLAYING);
}

TEST(sink_posts_each_cut_immediately_and_keeps_its_request_when_paused) {
  Server server;
  test::Pipeline pipeline{make_mllm_sink_description(server)};
  start_playback_async(pipeline);
  server.wait_for_request();
  server.send_delta("[[0.5, 1]");
  const auto cut_message = pipeline.wait_for_message(GST_MESSAGE_ELEMENT);
  EXPECT_CONTAINS(
      take_string(gst_structure_to_string(gst_message_get_structure(cut_message.get()))),
      "medit-model-cut, cut=(int)1, start=(gint64)500000000, end=(gint64)1000000000");
  pipeline.set_state(GST_STATE_PAUSED);
  server.finish_response(", [1.5, 2]]");
  EXPECT_EQ(pipeline.run_until_eos(), "");
  EXPECT_CONTAINS(test::read_file("edit.json"), R"({"start": 1.5, "end": 2.0})");
}

TEST(shutdown_or_flush_cancels_the_request) {
  for (const bool should_flush : {false, true}) {
    Server server;
    test::Pipeline pipeline{make_mllm_sink_description(server)};
    start_playback_async(pipeline);
    server.wait_for_request();
    if (should_flush) {
      gst_element_seek_simple(pipeline.get_gst_pipeline(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0);
    } else {
      pipeline.set_state(GST_STATE_NULL);
    }
    EXPECT_EQ(server.receive_bytes(), "");
    EXPECT(!g_file_test("edit.json", G_FILE_TEST_EXISTS));
  }
}

TEST(live_source_prerolls_on_the_first_cut_and_outputs_contiguous_timestamps) {
  Server server;
  const test::Pipeline pipeline{
      make_live_source_description(server, "appsink name=out sync=false")};
  start_playback_async(pipeline);
  server.wait_for_request();
  server.send_delta("[[6.4, 7.2]");
  EXPECT_EQ(test::read_frame_index(pipeline.pull_preroll("out")), 160);
  server.finish_response(", [99, 100], [3, 2], [0.4, 1.2]]");
  const std::vector<Sample> frames = pipeline.pull_all_samples("out");
  EXPECT_EQ(test::read_frame_indices(frames), test::expand_ranges({{160, 180}, {10, 30}}));
  EXPECT_EQ(frames.back().buffer->pts, 1560 * GST_MSECOND);
}

TEST(live_source_shuts_down_with_a_pending_request) {
  Server server;
  test::Pipeline pipeline{make_live_source_description(server, "fakesink")};
  start_playback_async(pipeline);
  server.wait_for_request();
  pipeline.set_state(GST_STATE_NULL);
  EXPECT_EQ(server.receive_bytes(), "");
}

TEST(each_class_of_failure_has_its_gstreamer_error_code) {
  const auto has_error_code = [](std::string_view properties, GQuark error_domain, int error_code) {
    test::Pipeline pipeline{
        std::format("videotestsrc num-buffers=1 ! meditmllmsink model=M {}", properties)};
    gst_element_set_state(pipeline.get_gst_pipeline(), GST_STATE_PLAYING);
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(pipeline.wait_for_message(GST_MESSAGE_ERROR).get(), &error, nullptr);
    return g_error_matches(error, error_domain, error_code);
  };
  EXPECT(has_error_code("endpoint=http://127.0.0.1/v1", GST_RESOURCE_ERROR,
                        GST_RESOURCE_ERROR_SETTINGS));
  test::write_file("key.txt", "two words");
  EXPECT(has_error_code("endpoint=http://127.0.0.1/v1 message=x api-key-file=key.txt",
                        GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED));
}

}  // namespace
}  // namespace medit
