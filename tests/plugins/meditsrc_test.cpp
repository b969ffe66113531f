#include <gst/check/gstharness.h>

#include <format>
#include <latch>

#include "medit/element/error_reporter.h"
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

/// This cut list selects source frames 160 to 199, 10 to 59, and 30.
constexpr const char* kCutListJson =
    R"([[6.4, 8], {"start": 0.4, "end": 2.4, "rationale": "Why"}, [1.2, 1.24]])";
constexpr const char* kAudioVideoPipelineDescription =
    "meditsrc location=in.mov cuts=edit.json fade=0 name=e  e.video ! appsink name=video "
    "sync=false  e.audio ! appsink name=audio sync=false wait-on-eos=false";

void write_source_and_cuts(const TestVideo& video = {}) {
  video.write_file();
  test::write_file("edit.json", kCutListJson);
}

/// Empties `bus`, and returns the number of its messages that have `type`.
int count_messages(GstBus* bus, GstMessageType type) {
  int message_count = 0;
  while (GstRef<GstMessage>{gst_bus_pop_filtered(bus, type)}) ++message_count;
  return message_count;
}

TEST(outputs_cuts_in_list_order_with_contiguous_timestamps) {
  write_source_and_cuts();
  GstHarness* harness = gst_harness_new_with_padnames("meditsrc", nullptr, "video");
  g_object_set(harness->element, "location", "in.mov", "cuts", "edit.json", nullptr);
  gst_harness_play(harness);
  std::vector<int> actual_frame_indices;
  for (GstBuffer* frame = nullptr; gst_harness_pull_until_eos(harness, &frame) && frame;) {
    EXPECT_EQ(from_clock_time(frame->pts), std::ssize(actual_frame_indices) * 40ms);
    EXPECT_EQ(from_clock_time(frame->duration), 40ms);
    actual_frame_indices.push_back(
        test::read_frame_index({Caps{gst_pad_get_current_caps(harness->sinkpad)}, Buffer{frame}}));
  }
  EXPECT_EQ(actual_frame_indices, expand_ranges({{160, 200}, {10, 60}, {30, 31}}));

  std::vector<std::string> event_names;
  while (event_names.empty() || event_names.back() != "eos") {
    const GstRef<GstEvent> event{gst_harness_pull_event(harness)};
    event_names.emplace_back(GST_EVENT_TYPE_NAME(event.get()));
  }
  EXPECT_EQ(event_names, std::vector<std::string>{"stream-start", "caps", "stream-collection",
                                                  "segment", "toc", "eos"});
  gst_harness_teardown(harness);
}

TEST(accurate_seek_is_frame_exact_and_sample_exact) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  pipeline.set_state(GST_STATE_PAUSED);
  const std::vector<int> source_frame_indices = expand_ranges({{160, 200}, {10, 60}, {30, 31}});
  test::Rng rng{12};
  for (int i = 0; i < 40; ++i) {
    const Time seek_position = rng.generate_integer(0, 3639) * 1ms;
    EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_ACCURATE, seek_position));
    const int expected_frame_index = source_frame_indices[seek_position / 40ms];
    EXPECT_EQ(test::read_frame_index(pipeline.pull_preroll("video")), expected_frame_index);
    const auto expected_sample_index = FrameRate{TestVideo::kSampleRate}.convert_time_to_frames(
        expected_frame_index * 40ms + seek_position % 40ms);
    EXPECT_EQ(test::read_sample_indices({pipeline.pull_preroll("audio")})[0],
              expected_sample_index % TestVideo::kSampleIndexModulus);
    gint64 position = 0;
    EXPECT(gst_element_query_position(pipeline.get_gst_pipeline(), GST_FORMAT_TIME, &position));
    EXPECT_EQ(Time{position}, seek_position);
  }
}

TEST(cuts_within_one_gop_have_correct_frames_and_timestamps) {
  TestVideo{}.write_file();
  test::write_file("edit.json",
                   "[[1.04, 1.12], [1.2, 1.32], [1.8, 2.2], [2.4, 2.44], [2.08, 2.16]]");
  Pipeline pipeline{kAudioVideoPipelineDescription};
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_ACCURATE, 40ms));
  pipeline.set_state(GST_STATE_PLAYING);
  const std::vector<Sample> frames = pipeline.pull_all_samples("video");
  EXPECT_EQ(test::read_frame_indices(frames),
            expand_ranges({{27, 28}, {30, 33}, {45, 55}, {60, 61}, {52, 54}}));
  for (std::size_t i = 0; i < frames.size(); ++i)
    EXPECT_EQ(frames[i].buffer->pts, (i + 1) * 40 * GST_MSECOND);
}

TEST(key_unit_seek_snaps_to_a_keyframe_or_cut_start) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  pipeline.set_state(GST_STATE_PAUSED);
  const auto perform_keyframe_seek = [&](unsigned snap_flag, Time seek_position) {
    EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_KEY_UNIT | snap_flag, seek_position));
    return test::read_frame_index(pipeline.pull_preroll("video"));
  };
  EXPECT_EQ(perform_keyframe_seek(0, 1s), 175);
  EXPECT_EQ(perform_keyframe_seek(GST_SEEK_FLAG_SNAP_BEFORE, 2s), 10);
  EXPECT_EQ(perform_keyframe_seek(GST_SEEK_FLAG_SNAP_AFTER, 1700ms), 25);
  EXPECT_EQ(perform_keyframe_seek(GST_SEEK_FLAG_SNAP_NEAREST, 3100ms), 50);
}

TEST(seek_with_stop_position_ends_at_that_position) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_ACCURATE, 1400ms, 1800ms));
  pipeline.set_state(GST_STATE_PLAYING);
  EXPECT_EQ(test::read_frame_indices(pipeline.pull_all_samples("video")),
            expand_ranges({{195, 200}, {10, 15}}));
  EXPECT_EQ(test::read_sample_indices(pipeline.pull_all_samples("audio")).size(),
            10 * TestVideo::kSamplesPerFrame);
}

TEST(segment_seek_posts_segment_done_and_negative_rate_is_rejected) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(!pipeline.perform_seek(0, 0s, 1s, -1));
  EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_SEGMENT, 1s, 2s));
  pipeline.set_state(GST_STATE_PLAYING);
  gint64 end_position = 0;
  gst_message_parse_segment_done(pipeline.wait_for_message(GST_MESSAGE_SEGMENT_DONE).get(), nullptr,
                                 &end_position);
  EXPECT_EQ(Time{end_position}, 2s);
}

TEST(seek_beyond_duration_sends_eos) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(pipeline.perform_seek(0, 1h));
  EXPECT_EQ(pipeline.run_until_eos(), "");
}

TEST(duration_toc_and_cut_messages_use_output_time) {
  write_source_and_cuts();
  Pipeline pipeline{"meditsrc location=in.mov cuts=edit.json ! fakesink"};
  EXPECT_EQ(pipeline.run_until_eos(), "");
  gint64 duration = 0;
  EXPECT(gst_element_query_duration(pipeline.get_gst_pipeline(), GST_FORMAT_TIME, &duration));
  EXPECT_EQ(Time{duration}, 3640ms);

  const auto cut_messages = pipeline.get_messages(GST_MESSAGE_ELEMENT);
  EXPECT_EQ(cut_messages.size(), 3);
  EXPECT_EQ(
      take_string(gst_structure_to_string(gst_message_get_structure(cut_messages[1].get()))),
      "medit-cut, cut=(int)2, output-start=(guint64)1600000000, output-end=(guint64)3600000000, "
      "source-start=(guint64)400000000, source-end=(guint64)2400000000, source=(string)in.mov, "
      "rationale=(string)Why;");

  GstToc* toc_pointer = nullptr;
  gst_message_parse_toc(pipeline.get_messages(GST_MESSAGE_TOC).at(0).get(), &toc_pointer, nullptr);
  const GstRef<GstToc> toc{toc_pointer};
  gint64 start_time = 0;
  gint64 stop_time = 0;
  EXPECT(gst_toc_entry_get_start_stop_times(gst_toc_find_entry(toc.get(), "cut-2"), &start_time,
                                            &stop_time));
  EXPECT_EQ(TimeRange{Time{start_time}, Time{stop_time}}, TimeRange{1600ms, 3600ms});
}

TEST(reloads_the_cut_list_on_restart) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  for (int i = 0; i < 20; ++i) {
    gst_element_set_state(pipeline.get_gst_pipeline(),
                          i % 2 == 0 ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    g_usleep(i * 500UL);
    pipeline.set_state(GST_STATE_NULL);
  }
  test::write_file("edit.json", "[[9, 10]]");
  pipeline.set_state(GST_STATE_PLAYING);
  EXPECT_EQ(test::read_frame_indices(pipeline.pull_all_samples("video")),
            expand_ranges({{225, 250}}));
}

TEST(source_without_audio_completes_with_a_warning_if_audio_pad_is_linked) {
  write_source_and_cuts({.has_audio = false});
  Pipeline pipeline{
      "meditsrc location=in.mov cuts=edit.json name=e  e.video ! fakesink  e.audio ! fakesink"};
  EXPECT_EQ(pipeline.run_until_eos(), "");
  EXPECT_CONTAINS(get_message_text(pipeline.get_messages(GST_MESSAGE_WARNING).at(0).get()),
                  "in.mov has no audio track");
}

TEST(invalid_properties_post_a_bus_error) {
  write_source_and_cuts();
  test::write_file("out_of_range.json", "[[1, 2], [60, 61]]");
  const auto run_pipeline_with_properties = [](std::string_view properties) {
    return Pipeline{
        std::format("meditsrc {} name=e  e.video ! fakesink  e.audio ! fakesink", properties)}
        .run_until_eos();
  };
  EXPECT_CONTAINS(run_pipeline_with_properties("cuts=edit.json"), "property location is not set");
  EXPECT_CONTAINS(run_pipeline_with_properties("location=in.mov"), "property cuts is not set");
  EXPECT_CONTAINS(run_pipeline_with_properties("location=edit.json cuts=edit.json"),
                  "edit.json: not a video file");
  EXPECT_CONTAINS(run_pipeline_with_properties("location=in.mov cuts=out_of_range.json"),
                  "out_of_range.json: cut 2: start time 1:00");
}

TEST(segment_done_is_posted_once_for_all_pads) {
  write_source_and_cuts();
  std::latch pending_pads{2};
  Pipeline pipeline{kAudioVideoPipelineDescription};
  const auto on_event = [](GstPad*, GstPadProbeInfo* probe_info, gpointer user_data) {
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(probe_info)) == GST_EVENT_SEGMENT_DONE)
      static_cast<std::latch*>(user_data)->count_down();
    return GST_PAD_PROBE_OK;
  };
  for (const char* pad_name : {"video", "audio"}) {
    const GstRef<GstPad> pad{gst_element_get_static_pad(pipeline.get_element("e").get(), pad_name)};
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, &pending_pads,
                      nullptr);
  }
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_SEGMENT, 1s, 2s));
  pipeline.set_state(GST_STATE_PLAYING);
  pending_pads.wait();
  pipeline.set_state(GST_STATE_READY);  // Joins the streaming threads.
  EXPECT_EQ(count_messages(GST_ELEMENT_BUS(pipeline.get_gst_pipeline()), GST_MESSAGE_SEGMENT_DONE),
            1);
}

TEST(only_the_first_error_is_posted) {
  const Pipeline pipeline{"meditsrc name=e ! fakesink"};
  ErrorReporter reporter{pipeline.get_element("e").get()};
  reporter.record_playing_state();
  reporter.report_error({ErrorCode::read_failed, "first"});
  reporter.report_error({ErrorCode::read_failed, "second"});
  EXPECT_EQ(count_messages(GST_ELEMENT_BUS(pipeline.get_gst_pipeline()), GST_MESSAGE_ERROR), 1);
}

TEST(pad_request_is_rejected_while_streaming) {
  write_source_and_cuts();
  Pipeline pipeline{kAudioVideoPipelineDescription};
  const auto request_pad = [&] {
    return GstRef<GstPad>{
        gst_element_request_pad_simple(pipeline.get_element("e").get(), "rationale")};
  };
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT(!request_pad());
  pipeline.set_state(GST_STATE_READY);
  EXPECT(static_cast<bool>(request_pad()));
}

}  // namespace
}  // namespace medit
