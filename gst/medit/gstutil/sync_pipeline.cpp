#include "medit/gstutil/sync_pipeline.h"

#include <gst/video/video.h>

namespace medit {

SyncPipeline::SyncPipeline(const Options& options, SampleCallback on_sample)
    : error_code_{options.error_code},
      on_sample_{std::move(on_sample)},
      src_pad_{make_unparented_pad(GST_PAD_SRC, Caps{gst_caps_new_any()}, this)},
      sink_pad_{make_unparented_pad(GST_PAD_SINK, options.output_caps, this)},
      pipeline_{[this](GstMessage* message) {
        const std::scoped_lock lock{mutex_};
        if (error_message_.empty() && is_error_message(message))
          error_message_ = get_message_text(message);
      }} {
  gst_pad_set_chain_function(sink_pad_.get(), on_sink_buffer);
  gst_pad_set_query_function(sink_pad_.get(), on_sink_query);
  gst_pad_set_event_function(sink_pad_.get(), [](GstPad*, GstObject*, GstEvent* event) -> gboolean {
    gst_event_unref(event);
    return TRUE;
  });

  GstRef<GstPad> upstream_pad = src_pad_;
  for (const ElementSpec& element_spec : options.element_specs) {
    pipeline_description_ +=
        (pipeline_description_.empty() ? "" : " ! ") + element_spec.factory_name;
    GstElement* element = pipeline_.add_element(element_spec);
    const GstRef<GstPad> element_sink_pad{gst_element_get_static_pad(element, "sink")};
    gst_pad_link_full(upstream_pad.get(), element_sink_pad.get(), GST_PAD_LINK_CHECK_NOTHING);
    upstream_pad = GstRef<GstPad>{gst_element_get_static_pad(element, "src")};
  }
  gst_pad_link_full(upstream_pad.get(), sink_pad_.get(), GST_PAD_LINK_CHECK_NOTHING);
  if (!pipeline_.start_elements()) emit_pending_samples(GST_FLOW_ERROR);
}

void SyncPipeline::push_sample(Sample sample) {
  const bool is_first_sample = !input_caps_;
  if (is_first_sample)
    gst_pad_push_event(src_pad_.get(), gst_event_new_stream_start("sync-pipeline"));
  if (sample.caps.get() != input_caps_.get()) {
    input_caps_ = sample.caps;
    gst_pad_push_event(src_pad_.get(), gst_event_new_caps(input_caps_.get()));
  }
  if (is_first_sample) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(src_pad_.get(), gst_event_new_segment(&segment));
  }
  emit_pending_samples(gst_pad_push(src_pad_.get(), sample.buffer.release()));
}

void SyncPipeline::finish_stream() {
  if (input_caps_) gst_pad_push_event(src_pad_.get(), gst_event_new_eos());
  emit_pending_samples(GST_FLOW_OK);
}

void SyncPipeline::emit_pending_samples(GstFlowReturn flow_return) {
  std::unique_lock lock{mutex_};
  if (!error_message_.empty())
    throw Error{error_code_, "{} failed: {}", pipeline_description_,
                std::exchange(error_message_, {})};
  if (flow_return == GST_FLOW_NOT_NEGOTIATED) {
    throw Error{ErrorCode::unsupported_format,
                "caps negotiation failed: {} does not accept input caps {}", pipeline_description_,
                take_string(gst_caps_to_string(input_caps_.get())).substr(0, 300)};
  }
  if (flow_return != GST_FLOW_OK)
    throw Error{error_code_, "{} failed: {}", pipeline_description_,
                gst_flow_get_name(flow_return)};
  std::deque<Sample> samples = std::exchange(pending_samples_, {});
  lock.unlock();
  for (Sample& sample : samples) on_sample_(std::move(sample));
}

GstFlowReturn SyncPipeline::on_sink_buffer(GstPad* pad, GstObject* /*parent*/, GstBuffer* buffer) {
  auto* self = static_cast<SyncPipeline*>(gst_pad_get_element_private(pad));
  const std::scoped_lock lock{self->mutex_};
  self->pending_samples_.push_back({Caps{gst_pad_get_current_caps(pad)}, Buffer{buffer}});
  return GST_FLOW_OK;
}

gboolean SyncPipeline::on_sink_query(GstPad* pad, GstObject* parent, GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) {
    return gst_pad_query_default(pad, parent, query);
  }
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return TRUE;
}

}  // namespace medit
