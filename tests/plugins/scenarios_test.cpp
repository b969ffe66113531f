#include <format>
#include <mutex>

#include "medit/gstutil/elements.h"
#include "support/check.h"
#include "support/pipeline.h"
#include "support/test_media.h"

namespace medit {
namespace {

// Each test reproduces the gst-validate scenario of the same name. Neither Debian nor conda-forge
// packages gst-validate, so PadMonitor performs its checks of the pad protocol.

/// Fails the test if the events or buffers on the pad `pad_name` violate the pad protocol.
class PadMonitor {
 public:
  PadMonitor(const Element& element, const char* pad_name) {
    gst_pad_add_probe(
        GstRef<GstPad>{gst_element_get_static_pad(element.get(), pad_name)}.get(),
        static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM |
                                     GST_PAD_PROBE_TYPE_EVENT_FLUSH),
        [](GstPad*, GstPadProbeInfo* probe_info, gpointer user_data) {
          auto& self = *static_cast<PadMonitor*>(user_data);
          const std::scoped_lock lock{self.mutex_};
          GST_IS_EVENT(probe_info->data) ? self.check_event(GST_EVENT(probe_info->data))
                                         : self.check_buffer(GST_BUFFER(probe_info->data));
          return GST_PAD_PROBE_OK;
        },
        this, nullptr);
  }

  void expect_seek(guint32 seqnum, TimeRange seek_range) {
    const std::scoped_lock lock{mutex_};
    pending_seek_ = {seqnum, seek_range};
  }
  /// Returns the range from the first buffer's PTS to the last buffer's end in the current segment.
  [[nodiscard]] TimeRange get_received_range() {
    const std::scoped_lock lock{mutex_};
    EXPECT(!pending_seek_);
    return received_range_.value_or(TimeRange{});
  }

 private:
  void check_event(GstEvent* event) {
    switch (GST_EVENT_TYPE(event)) {
      case GST_EVENT_STREAM_START:
        has_stream_start_ = true;
        break;
      case GST_EVENT_FLUSH_START:
      case GST_EVENT_FLUSH_STOP:
        EXPECT(pending_seek_ && gst_event_get_seqnum(event) == pending_seek_->first);
        EXPECT(std::exchange(is_flushing_, !is_flushing_) ==
               (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP));
        if (!is_flushing_) is_segment_open_ = false;
        break;
      case GST_EVENT_SEGMENT:
        check_segment_event(event);
        break;
      case GST_EVENT_EOS:
        EXPECT(std::exchange(is_segment_open_, false) &&
               gst_event_get_seqnum(event) == segment_seqnum_);
        break;
      default:
        break;
    }
  }

  void check_segment_event(GstEvent* event) {
    gst_event_copy_segment(event, &segment_);
    segment_seqnum_ = gst_event_get_seqnum(event);
    EXPECT(has_stream_start_);
    is_segment_open_ = true;
    received_range_.reset();
    if (!pending_seek_) return;
    EXPECT_EQ(segment_seqnum_, pending_seek_->first);
    EXPECT_EQ(TimeRange{from_clock_time(segment_.time), from_clock_time(segment_.stop)},
              pending_seek_->second);
    pending_seek_.reset();
  }

  void check_buffer(GstBuffer* buffer) {
    const TimeRange buffer_time_range{from_clock_time(buffer->pts),
                                      from_clock_time(buffer->pts + buffer->duration)};
    EXPECT(is_segment_open_ && gst_segment_clip(&segment_, GST_FORMAT_TIME, buffer->pts,
                                                buffer->pts + buffer->duration, nullptr, nullptr));
    EXPECT_EQ(GST_BUFFER_IS_DISCONT(buffer), !received_range_);
    if (received_range_) EXPECT_EQ(buffer_time_range.start, received_range_->end);
    received_range_ = {received_range_.value_or(buffer_time_range).start, buffer_time_range.end};
  }

  std::mutex mutex_;
  bool has_stream_start_ = false, is_flushing_ = false, is_segment_open_ = false;
  GstSegment segment_{};
  guint32 segment_seqnum_ = 0;
  std::optional<std::pair<guint32, TimeRange>> pending_seek_;
  std::optional<TimeRange> received_range_;
};

/// Plays a 10 s edit of three cuts, and monitors the video and audio pads.
class Scenario {
 public:
  Scenario() { pipeline.set_state(GST_STATE_PAUSED); }
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  ~Scenario() { gst_element_set_state(pipeline.get_gst_pipeline(), GST_STATE_NULL); }

  void perform_and_verify_seek(Time start_time, Time stop_time = -1ns) {
    const auto seek_flags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
    GstEvent* event = gst_event_new_seek(1, GST_FORMAT_TIME, seek_flags, GST_SEEK_TYPE_SET,
                                         start_time.count(), GST_SEEK_TYPE_SET, stop_time.count());
    for (PadMonitor* monitor : {&video_monitor_, &audio_monitor_})
      monitor->expect_seek(gst_event_get_seqnum(event), {start_time, stop_time});
    EXPECT(gst_element_send_event(pipeline.get_gst_pipeline(), event));
    EXPECT(gst_element_get_state(pipeline.get_gst_pipeline(), nullptr, nullptr,
                                 GST_CLOCK_TIME_NONE) == GST_STATE_CHANGE_SUCCESS);
    for (PadMonitor* monitor : {&video_monitor_, &audio_monitor_})
      EXPECT_EQ(monitor->get_received_range().start, start_time);
  }

  void run_pipeline_to_eos(Time expected_end_time) {
    EXPECT_EQ(pipeline.run_until_eos(), "");
    for (PadMonitor* monitor : {&video_monitor_, &audio_monitor_})
      EXPECT_EQ(monitor->get_received_range().end, expected_end_time);
  }

  test::Pipeline pipeline{
      std::format("meditsrc location={} cuts={} name=e e.video ! queue ! fakesink name=video_sink "
                  "e.audio ! queue ! fakesink name=audio_sink",
                  test::TestVideo{}.write_file(),
                  test::write_file("edit.json", "[[6.4, 9.4], [0.4, 4.4], [2, 5]]"))};

 private:
  PadMonitor video_monitor_{pipeline.get_element("e"), "video"};
  PadMonitor audio_monitor_{pipeline.get_element("e"), "audio"};
};

TEST(simple_seeks) {
  Scenario scenario;
  for (const char* sink_name : {"video_sink", "audio_sink"})
    g_object_set(scenario.pipeline.get_element(sink_name).get(), "sync", TRUE, nullptr);
  scenario.pipeline.set_state(GST_STATE_PLAYING);
  scenario.perform_and_verify_seek(2s);
  scenario.perform_and_verify_seek(0s);
  scenario.perform_and_verify_seek(2s, 3s);
  scenario.run_pipeline_to_eos(3s);
}

TEST(seek_with_stop) {
  Scenario scenario;
  scenario.perform_and_verify_seek(0s, 5s);
  scenario.run_pipeline_to_eos(5s);
  scenario.perform_and_verify_seek(2980ms, 3020ms);
  scenario.run_pipeline_to_eos(3020ms);
}

TEST(scrub_forward_seeking) {
  Scenario scenario;
  for (Time start_time = 100ms; start_time < 10s; start_time += 100ms)
    scenario.perform_and_verify_seek(start_time);
  scenario.run_pipeline_to_eos(10s);
}

TEST(change_state_intensive) {
  Scenario scenario;
  for (int iteration = 0; iteration < 40; ++iteration) {
    scenario.pipeline.set_state(GST_STATE_NULL);
    scenario.pipeline.set_state(GST_STATE_PLAYING);
  }
  scenario.pipeline.set_state(GST_STATE_NULL);
  scenario.run_pipeline_to_eos(10s);
}

}  // namespace
}  // namespace medit
