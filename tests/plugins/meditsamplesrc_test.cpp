#include <gst/base/gstpushsrc.h>
#include <gst/check/gstharness.h>

#include "medit/gstutil/caps.h"
#include "medit/gstutil/elements.h"
#include "medit/gstutil/error_message.h"
#include "support/check.h"
#include "support/pipeline.h"
#include "support/test_media.h"

namespace medit {
namespace {

TEST(raw_frames_have_source_timestamps) {
  test::TestVideo{.frame_count = 100}.write_file();
  GstHarness* harness = gst_harness_new_with_padnames("meditsamplesrc", nullptr, "src");
  g_object_set(harness->element, "location", "in.mov", "fps", 0.8, "exact", TRUE, "width", 32,
               nullptr);
  gst_harness_play(harness);
  std::vector<Time> timestamps;
  for (GstBuffer* frame = nullptr; gst_harness_pull_until_eos(harness, &frame) && frame;)
    timestamps.push_back(from_clock_time(Buffer{frame}->pts));
  EXPECT_EQ(timestamps, std::vector<Time>{0s, 1240ms, 2480ms, 3760ms});
  EXPECT_EQ(get_int_field(Caps{gst_pad_get_current_caps(harness->sinkpad)}, "width"), 32);
  gint64 duration = 0;
  EXPECT(gst_element_query_duration(harness->element, GST_FORMAT_TIME, &duration));
  EXPECT_EQ(Time{duration}, Time{4s});
  gst_harness_teardown(harness);
}

TEST(negotiates_jpeg_caps_and_restarts_from_null_state) {
  test::TestVideo{.frame_count = 100}.write_file();
  test::Pipeline pipeline{
      "meditsamplesrc location=in.mov frames=3 cache=false ! appsink name=out sync=false "
      "caps=image/jpeg"};
  for (int iteration = 0; iteration < 2; ++iteration) {
    pipeline.set_state(GST_STATE_PLAYING);
    EXPECT_EQ(pipeline.pull_all_samples("out").size(), 3);
    pipeline.set_state(GST_STATE_NULL);
  }
}

TEST(is_a_push_source_that_rejects_seeks_without_losing_frames) {
  test::TestVideo{.frame_count = 100}.write_file();
  test::Pipeline pipeline{
      "meditsamplesrc name=source location=in.mov fps=2 ! appsink name=sink sync=false"};
  const Element source = pipeline.get_element("source");
  EXPECT(GST_IS_PUSH_SRC(source.get()));
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(!gst_element_seek_simple(source.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));
  EXPECT(!pipeline.perform_seek(GST_SEEK_FLAG_FLUSH, 1s));
  pipeline.set_state(GST_STATE_PLAYING);
  EXPECT_EQ(pipeline.pull_all_samples("sink").size(), 8);
}

TEST(pushes_no_eos_after_an_error) {
  GstHarness* harness = gst_harness_new_with_padnames("meditsamplesrc", nullptr, "src");
  const GstRef<GstBus> bus{gst_bus_new()};
  gst_element_set_bus(harness->element, bus.get());
  g_object_set(harness->element, "location", "missing.mov", nullptr);
  gst_harness_play(harness);
  const GstRef<GstMessage> message{
      gst_bus_timed_pop_filtered(bus.get(), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR)};
  EXPECT_EQ(std::to_underlying(get_error_code(message.get(), ErrorCode::processing_failed)),
            std::to_underlying(ErrorCode::read_failed));
  // The stream lock is free when the task has paused, after any EOS.
  GST_PAD_STREAM_LOCK(GST_BASE_SRC_PAD(harness->element));
  GST_PAD_STREAM_UNLOCK(GST_BASE_SRC_PAD(harness->element));
  EXPECT(!GST_PAD_IS_EOS(harness->sinkpad));
  gst_element_set_bus(harness->element, nullptr);
  gst_harness_teardown(harness);
}

TEST(pushes_no_eos_after_a_downstream_error) {
  test::TestVideo{.frame_count = 100}.write_file();
  test::Pipeline pipeline{
      "meditsamplesrc name=source location=in.mov ! identity error-after=2 ! fakesink"};
  gst_element_set_state(pipeline.get_gst_pipeline(), GST_STATE_PLAYING);
  EXPECT_CONTAINS(get_message_text(pipeline.wait_for_message(GST_MESSAGE_ERROR).get()),
                  "as requested");
  EXPECT_CONTAINS(get_message_text(pipeline.wait_for_message(GST_MESSAGE_ERROR).get()),
                  "in.mov: streaming stopped");
  GstPad* src_pad = GST_BASE_SRC_PAD(pipeline.get_element("source").get());
  GST_PAD_STREAM_LOCK(src_pad);
  GST_PAD_STREAM_UNLOCK(src_pad);
  EXPECT(!GST_PAD_IS_EOS(GST_PAD_PEER(src_pad)));
}

}  // namespace
}  // namespace medit
