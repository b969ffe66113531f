#include "medit/element/gstmeditmultisrc.h"

#include "medit/element/pad_task_controller.h"
#include "medit/gstutil/object_lock.h"

namespace {

struct GstMeditMultiSrcPrivate {
  /// The controller exists from PAUSED until READY. The object lock guards the pointer.
  std::shared_ptr<medit::PadTaskController> controller;
};

}  // namespace

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstMeditMultiSrc, gst_medit_multi_src, GST_TYPE_ELEMENT)

namespace medit {
namespace {

GstMeditMultiSrcPrivate& get_private_data(gpointer self) {
  return *static_cast<GstMeditMultiSrcPrivate*>(
      gst_medit_multi_src_get_instance_private(GST_MEDIT_MULTI_SRC(self)));
}

std::shared_ptr<PadTaskController> get_controller(GstElement* element) {
  return copy_field_under_lock(element, get_private_data(element).controller);
}

/// The previous controller is destroyed with the parameter, after the lock is released.
void set_controller(GstElement* element, std::shared_ptr<PadTaskController> controller) {
  const ObjectLock lock{element};
  get_private_data(element).controller.swap(controller);
}

gboolean handle_element_event(GstElement* element, GstEvent* event) {
  const GstRef<GstEvent> event_ref{event};
  GST_CAT_DEBUG_OBJECT(get_element_category(element), element, "%" GST_PTR_FORMAT, event);
  return catch_exceptions(element, false, [&] {
    const auto controller = get_controller(element);
    if (!controller) return false;
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK) return controller->handle_seek(event);
    if (GST_EVENT_TYPE(event) != GST_EVENT_EOS) return false;
    controller->force_eos();
    return true;
  });
}

gboolean handle_element_query(GstElement* element, GstQuery* query) {
  return catch_exceptions(element, false, [&] {
    if (GST_QUERY_TYPE(query) == GST_QUERY_URI) {
      const std::string uri = GST_MEDIT_MULTI_SRC_GET_CLASS(element)->get_uri(element);
      if (!uri.empty()) gst_query_set_uri(query, uri.c_str());
      return !uri.empty();
    }
    const auto controller = get_controller(element);
    return controller && controller->handle_query(query);
  });
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  GST_CAT_DEBUG_OBJECT(get_element_category(element), element, "%s",
                       gst_state_change_get_name(transition));
  return catch_exceptions(element, GST_STATE_CHANGE_FAILURE, [&] {
    if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
      const auto make_generator =
          std::bind_front(GST_MEDIT_MULTI_SRC_GET_CLASS(element)->make_generator, element);
      set_controller(element, std::make_shared<PadTaskController>(element, make_generator));
    }
    const auto controller = get_controller(element);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY && controller)
      controller->cancel_streaming();
    const GstStateChangeReturn state_change_result =
        GST_ELEMENT_CLASS(gst_medit_multi_src_parent_class)->change_state(element, transition);
    if (state_change_result == GST_STATE_CHANGE_FAILURE || !controller) return state_change_result;
    if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) controller->start_streaming();
    if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING) controller->record_playing_state();
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
      controller->stop_streaming();
      set_controller(element, nullptr);
    }
    return state_change_result;
  });
}

gboolean handle_pad_event(GstPad* pad, GstObject* parent, GstEvent* event) {
  const GstEventType event_type = GST_EVENT_TYPE(event);
  if (event_type == GST_EVENT_SEEK) return handle_element_event(GST_ELEMENT(parent), event);
  // Latency and reconfigure events need no action, but their senders treat FALSE as a failure.
  return gst_pad_event_default(pad, parent, event) || event_type == GST_EVENT_LATENCY ||
         event_type == GST_EVENT_RECONFIGURE;
}

gboolean handle_pad_query(GstPad* pad, GstObject* parent, GstQuery* query) {
  return handle_element_query(GST_ELEMENT(parent), query) ||
         gst_pad_query_default(pad, parent, query);
}

/// The pad templates of a subclass are not accessible yet in the instance's init function.
void on_constructed(GObject* object) {
  G_OBJECT_CLASS(gst_medit_multi_src_parent_class)->constructed(object);
  GstElement* element = GST_ELEMENT(object);
  for (const char* pad_name : {"video", "audio"})
    gst_medit_multi_src_add_pad(element, gst_element_get_pad_template(element, pad_name), pad_name);
}

void finalize_instance(GObject* object) {
  std::destroy_at(&get_private_data(object));
  G_OBJECT_CLASS(gst_medit_multi_src_parent_class)->finalize(object);
}

}  // namespace
}  // namespace medit

static void gst_medit_multi_src_init(GstMeditMultiSrc* self) {
  std::construct_at(&medit::get_private_data(self));
  GST_OBJECT_FLAG_SET(self, GST_ELEMENT_FLAG_SOURCE);
}

static void gst_medit_multi_src_class_init(GstMeditMultiSrcClass* klass) {
  G_OBJECT_CLASS(klass)->constructed = medit::on_constructed;
  G_OBJECT_CLASS(klass)->finalize = medit::finalize_instance;
  GST_ELEMENT_CLASS(klass)->change_state = medit::change_state;
  GST_ELEMENT_CLASS(klass)->send_event = medit::handle_element_event;
  GST_ELEMENT_CLASS(klass)->query = medit::handle_element_query;
  gst_type_mark_as_plugin_api(GST_TYPE_MEDIT_MULTI_SRC, GstPluginAPIFlags{});
}

GstPad* gst_medit_multi_src_add_pad(GstElement* element, GstPadTemplate* pad_template,
                                    const char* pad_name) {
  if (medit::get_controller(element)) return nullptr;
  GstPad* pad = gst_pad_new_from_template(pad_template, pad_name);
  gst_pad_set_event_function(pad, medit::handle_pad_event);
  gst_pad_set_query_function(pad, medit::handle_pad_query);
  gst_pad_use_fixed_caps(pad);
  gst_element_add_pad(element, pad);
  return pad;
}
