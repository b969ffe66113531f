/**
 * SECTION:element-meditmllmsink
 *
 * Samples raw video, and requests an edit that conveys a message from a multimodal model. It posts
 * each cut on the bus as soon as it is parsed, and saves the cut list.
 *
 * |[
 * gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! videoconvert ! meditmllmsink \
 *   endpoint=http://127.0.0.1:8080/v1 model=M message="The rabbit's revenge" location=edit.json
 * ]|
 */

#include "elements.h"
#include "medit/element/error_reporter.h"
#include "medit/element/properties.h"
#include "medit/gstutil/caps.h"
#include "sink_state.h"

G_DECLARE_FINAL_TYPE(GstMeditMllmSink, gst_medit_mllm_sink, GST, MEDIT_MLLM_SINK, GstBaseSink)

struct _GstMeditMllmSink {
  GstBaseSink parent;
  // The object lock guards both members.
  medit::SinkOptions options;
  std::shared_ptr<medit::SinkState> state;
};

G_DEFINE_TYPE(GstMeditMllmSink, gst_medit_mllm_sink, GST_TYPE_BASE_SINK)
GST_ELEMENT_REGISTER_DEFINE(meditmllmsink, "meditmllmsink", GST_RANK_NONE,
                            gst_medit_mllm_sink_get_type())

namespace {

using medit::SinkState;

GstBaseSinkClass* get_parent_class() {
  return GST_BASE_SINK_CLASS(gst_medit_mllm_sink_parent_class);
}

std::shared_ptr<SinkState> get_sink_state(GstBaseSink* sink) {
  return medit::copy_field_under_lock(sink, GST_MEDIT_MLLM_SINK(sink)->state);
}

/// Calls `callback` with the state of `sink`, unless the element is in NULL or READY.
template <typename Callback>
gboolean invoke_on_state(GstBaseSink* sink, Callback callback) {
  return medit::catch_exceptions(GST_ELEMENT(sink), FALSE, [&] {
    if (const auto state = get_sink_state(sink)) std::invoke(callback, *state);
    return TRUE;
  });
}

void set_sink_state(GstBaseSink* sink, std::shared_ptr<SinkState> state) {
  const medit::ObjectLock lock{sink};
  GST_MEDIT_MLLM_SINK(sink)->state.swap(state);
}

/// GstBaseSink::start() runs before READY, where properties can still change, so it is not used.
GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  GstBaseSink* sink = GST_BASE_SINK(element);
  return medit::catch_exceptions(element, GST_STATE_CHANGE_FAILURE, [&] {
    if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
      const medit::SinkOptions options =
          medit::copy_field_under_lock(sink, GST_MEDIT_MLLM_SINK(sink)->options);
      set_sink_state(sink, std::make_shared<SinkState>(sink, options));
    }
    const GstStateChangeReturn state_change_result =
        GST_ELEMENT_CLASS(get_parent_class())->change_state(element, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) set_sink_state(sink, nullptr);
    return state_change_result;
  });
}

gboolean handle_event(GstBaseSink* sink, GstEvent* event) {
  const GstEventType event_type = GST_EVENT_TYPE(event);
  if (event_type == GST_EVENT_TAG) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event, &tags);
    invoke_on_state(sink, [&](SinkState& state) { state.update_orientation(tags); });
  }
  const gboolean is_handled = get_parent_class()->event(sink, event);
  if (event_type == GST_EVENT_FLUSH_START) invoke_on_state(sink, &SinkState::discard_request);
  return is_handled;
}

/// Delays the EOS message until the response is complete.
GstFlowReturn wait_event(GstBaseSink* sink, GstEvent* event) {
  const GstFlowReturn flow_return = get_parent_class()->wait_event(sink, event);
  if (flow_return != GST_FLOW_OK || GST_EVENT_TYPE(event) != GST_EVENT_EOS) return flow_return;
  return medit::catch_exceptions(GST_ELEMENT(sink), GST_FLOW_ERROR,
                                 [&] { return get_sink_state(sink)->finish_stream(); });
}

void finalize_instance(GObject* object) {
  std::destroy_at(&GST_MEDIT_MLLM_SINK(object)->state);
  std::destroy_at(&GST_MEDIT_MLLM_SINK(object)->options);
  G_OBJECT_CLASS(gst_medit_mllm_sink_parent_class)->finalize(object);
}

}  // namespace

static void gst_medit_mllm_sink_init(GstMeditMllmSink* self) {
  std::construct_at(&self->options);
  std::construct_at(&self->state);
  gst_base_sink_set_sync(&self->parent, FALSE);
  gst_base_sink_set_last_sample_enabled(&self->parent, FALSE);
}

static void gst_medit_mllm_sink_class_init(GstMeditMllmSinkClass* klass) {
  medit::install_option_properties<GstMeditMllmSink>(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = finalize_instance;

  GstBaseSinkClass* sink_class = GST_BASE_SINK_CLASS(klass);
  sink_class->event = handle_event;
  sink_class->wait_event = wait_event;
  sink_class->unlock = [](GstBaseSink* sink) {
    return invoke_on_state(sink, &SinkState::interrupt_wait);
  };
  sink_class->unlock_stop = [](GstBaseSink* sink) {
    return invoke_on_state(sink, &SinkState::resume_waiting);
  };
  sink_class->set_caps = [](GstBaseSink* sink, GstCaps* caps) {
    return invoke_on_state(sink, [&](SinkState& state) { state.set_caps(medit::Caps::ref(caps)); });
  };
  sink_class->propose_allocation = [](GstBaseSink*, GstQuery* query) -> gboolean {
    // GstVideoMeta support avoids a frame copy in the decoder.
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    return TRUE;
  };
  sink_class->preroll = [](GstBaseSink* sink, GstBuffer* frame) {
    return invoke_on_state(sink, [&](SinkState& state) { state.record_first_stream_time(frame); })
               ? GST_FLOW_OK
               : GST_FLOW_ERROR;
  };
  sink_class->render = [](GstBaseSink* sink, GstBuffer* frame) {
    return medit::catch_exceptions(GST_ELEMENT(sink), GST_FLOW_ERROR,
                                   [&] { return get_sink_state(sink)->render_frame(frame); });
  };

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  element_class->change_state = change_state;
  medit::add_pad_template(element_class, "sink", GST_PAD_ALWAYS, medit::parse_caps("video/x-raw"),
                          GST_PAD_SINK);
  medit::set_element_metadata(
      element_class, {"meditmllmsink", "Multimodal model sink", "Sink/Analyzer/Video/Network",
                      "Requests an edit of the video from a multimodal model"});
}
