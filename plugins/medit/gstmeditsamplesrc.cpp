/**
 * SECTION:element-meditsamplesrc
 *
 * Outputs the frames of a video that are sampled for a model, each with its source PTS. It decodes
 * only the frames on which they depend.
 *
 * |[
 * gst-launch-1.0 meditsamplesrc location=in.mp4 fps=1 ! image/jpeg ! \
 *   multifilesink location=%04d.jpg
 * ]|
 */

#include <gst/base/gstpushsrc.h>

#include <format>

#include "elements.h"
#include "medit/element/properties.h"
#include "medit/element/sample_stream.h"
#include "medit/gstutil/caps.h"
#include "medit/sampling/frame_preprocessor.h"

namespace {

struct SampleOptions {
  medit::SampleRequest request;

  medit::OptionSpecs get_option_specs() {
    return medit::operator+({{"location", "Path of the source video", &request.source_path}},
                            request.get_option_specs());
  }
};

struct GstMeditSampleSrc {
  GstPushSrc parent;
  // The object lock guards both members.
  SampleOptions options;
  std::shared_ptr<medit::SampleStream> stream;  // The stream exists from start() until stop().
};
using GstMeditSampleSrcClass = GstPushSrcClass;

}  // namespace

G_DEFINE_TYPE(GstMeditSampleSrc, gst_medit_sample_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DEFINE(meditsamplesrc, "meditsamplesrc", GST_RANK_NONE,
                            gst_medit_sample_src_get_type())

namespace {

using medit::SampleStream;

GstMeditSampleSrc& get_instance(gpointer self) { return *static_cast<GstMeditSampleSrc*>(self); }

std::shared_ptr<SampleStream> get_stream(gpointer self) {
  return medit::copy_field_under_lock(self, get_instance(self).stream);
}

/// The previous stream is destroyed with the parameter, after the lock is released.
gboolean set_stream(gpointer self, std::shared_ptr<SampleStream> stream) {
  const medit::ObjectLock lock{self};
  get_instance(self).stream.swap(stream);
  return TRUE;
}

template <void (SampleStream::*kMethod)()>
gboolean invoke_on_stream(GstBaseSrc* base_src) {
  if (const auto stream = get_stream(base_src)) std::invoke(kMethod, *stream);
  return TRUE;
}

gboolean start_stream(GstBaseSrc* base_src) {
  return medit::catch_exceptions(GST_ELEMENT(base_src), FALSE, [&] {
    const SampleOptions options =
        medit::copy_field_under_lock(base_src, get_instance(base_src).options);
    return set_stream(base_src, std::make_shared<SampleStream>(base_src, options.request));
  });
}

gboolean handle_query(GstBaseSrc* base_src, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_URI) {
    const medit::ObjectLock lock{base_src};
    const std::string uri = medit::to_file_uri(get_instance(base_src).options.request.source_path);
    if (!uri.empty()) gst_query_set_uri(query, uri.c_str());
    return !uri.empty();
  }
  const auto stream = get_stream(base_src);
  if (GST_QUERY_TYPE(query) == GST_QUERY_DURATION) return stream && stream->query_duration(query);
  return GST_BASE_SRC_CLASS(gst_medit_sample_src_parent_class)->query(base_src, query);
}

/// GstBaseSrc flushes for a seek that is sent to the element, even if the source is not seekable.
gboolean handle_element_event(GstElement* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK)
    return GST_ELEMENT_CLASS(gst_medit_sample_src_parent_class)->send_event(element, event);
  gst_event_unref(event);
  return FALSE;
}

/// Replaces GstBaseSrc's generic message for a flow error with one that names the source.
gboolean post_element_message(GstElement* element, GstMessage* message) {
  const GstStructure* details = nullptr;
  if (medit::is_error_message(message)) gst_message_parse_error_details(message, &details);
  int flow = GST_FLOW_OK;
  if (!details || !gst_structure_get_int(details, "flow-return", &flow))
    return GST_ELEMENT_CLASS(gst_medit_sample_src_parent_class)->post_message(element, message);
  gst_message_unref(message);
  get_stream(element)->report_flow_error(static_cast<GstFlowReturn>(flow));
  return TRUE;
}

/// GstBaseSrc pushes EOS after an error, and downstream would treat the frames so far as the whole
/// video.
GstPadProbeReturn drop_eos_after_error(GstPad* pad, GstPadProbeInfo* probe_info,
                                       gpointer /*user_data*/) {
  if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(probe_info)) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  const auto stream = get_stream(GST_PAD_PARENT(pad));
  return stream && stream->has_error() ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    invoke_on_stream<&SampleStream::record_playing_state>(GST_BASE_SRC(element));
  return GST_ELEMENT_CLASS(gst_medit_sample_src_parent_class)->change_state(element, transition);
}

void finalize_instance(GObject* object) {
  std::destroy_at(&get_instance(object).stream);
  std::destroy_at(&get_instance(object).options);
  G_OBJECT_CLASS(gst_medit_sample_src_parent_class)->finalize(object);
}

}  // namespace

static void gst_medit_sample_src_init(GstMeditSampleSrc* self) {
  std::construct_at(&self->options);
  std::construct_at(&self->stream);
  gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
  gst_pad_add_probe(GST_BASE_SRC_PAD(self), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                    drop_eos_after_error, nullptr, nullptr);
}

static void gst_medit_sample_src_class_init(GstMeditSampleSrcClass* klass) {
  medit::install_option_properties<GstMeditSampleSrc>(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = finalize_instance;

  klass->create = [](GstPushSrc* push_src, GstBuffer** buffer) {
    return get_stream(push_src)->create_buffer(buffer);
  };
  GstBaseSrcClass* base_class = GST_BASE_SRC_CLASS(klass);
  base_class->start = start_stream;
  base_class->stop = [](GstBaseSrc* base_src) { return set_stream(base_src, nullptr); };
  base_class->unlock = invoke_on_stream<&SampleStream::interrupt_read>;
  base_class->unlock_stop = invoke_on_stream<&SampleStream::resume_reading>;
  base_class->query = handle_query;
  // The caps are unknown until the first frame is decoded, so create_buffer() sets them.
  base_class->negotiate = [](GstBaseSrc*) -> gboolean { return TRUE; };
  base_class->decide_allocation = [](GstBaseSrc* base_src, GstQuery* query) -> gboolean {
    get_stream(base_src)->decide_allocation(query);
    return TRUE;
  };

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  element_class->send_event = handle_element_event;
  element_class->post_message = post_element_message;
  element_class->change_state = change_state;
  medit::add_pad_template(
      element_class, "src", GST_PAD_ALWAYS,
      medit::parse_caps(std::format("{}; image/jpeg", medit::kSampledFrameCaps).c_str()));
  medit::set_element_metadata(element_class,
                              {"meditsamplesrc", "Frame sampler", "Source/Video",
                               "Outputs evenly spaced, downscaled frames of a video"});
}
