#include "gstmediteditsrc.h"

#include "medit/element/properties.h"
#include "medit/gstutil/caps.h"
#include "medit/subtitles/subtitle_renderer.h"
#include "medit_uri.h"

namespace {

medit::EditOptions& get_options(gpointer self) {
  return static_cast<GstMeditEditSrc*>(self)->options;
}

std::string get_uri(GstElement* element) {
  const medit::ObjectLock lock{element};
  const medit::EditRequest& request = get_options(element).request;
  if (request.source_path.empty()) return "";
  return medit::MeditUri{request.source_path, request.cut_list_path}.to_string();
}

/// Without `requested_name`, the pad gets the lowest unused track index. The pad `audio` carries
/// track 0.
GstPad* request_new_pad(GstElement* element, GstPadTemplate* pad_template,
                        const gchar* requested_name, const GstCaps* /*caps*/) {
  const auto has_pad = [&](const std::string& pad_name) {
    return static_cast<bool>(
        medit::GstRef<GstPad>{gst_element_get_static_pad(element, pad_name.c_str())});
  };
  std::string pad_name =
      requested_name ? requested_name : GST_PAD_TEMPLATE_NAME_TEMPLATE(pad_template);
  if (pad_name.ends_with("%u")) {
    pad_name.resize(pad_name.size() - 2);
    int track_index = pad_name == "audio_" ? 1 : 0;
    while (has_pad(pad_name + std::to_string(track_index))) ++track_index;
    pad_name += std::to_string(track_index);
  }
  if (!medit::PadRole::from_pad_name(pad_name) || has_pad(pad_name)) return nullptr;
  return gst_medit_multi_src_add_pad(element, pad_template, pad_name.c_str());
}

/// A running task holds a reference to its pad until the element returns to READY.
void release_pad(GstElement* element, GstPad* pad) {
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(element, pad);
}

void finalize_instance(GObject* object) {
  std::destroy_at(&get_options(object));
  G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_MEDIT_MULTI_SRC))->finalize(object);
}

void init_instance(GTypeInstance* instance, gpointer /*klass*/) {
  std::construct_at(&get_options(instance));
}

void init_class(gpointer klass, gpointer /*class_data*/) {
  medit::install_option_properties<GstMeditEditSrc>(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = finalize_instance;
  GST_ELEMENT_CLASS(klass)->request_new_pad = request_new_pad;
  GST_ELEMENT_CLASS(klass)->release_pad = release_pad;
  GST_MEDIT_MULTI_SRC_CLASS(klass)->get_uri = get_uri;
  gst_type_mark_as_plugin_api(G_TYPE_FROM_CLASS(klass), GstPluginAPIFlags{});
}

}  // namespace

GType gst_medit_edit_src_get_type() {
  // The registered name is public: gst-inspect-1.0 shows it.
  static const GType type = g_type_register_static_simple(
      GST_TYPE_MEDIT_MULTI_SRC, "GstMeditBaseSrc", sizeof(GstMeditEditSrcClass), init_class,
      sizeof(GstMeditEditSrc), init_instance, G_TYPE_FLAG_ABSTRACT);
  return type;
}

medit::EditOptions gst_medit_edit_src_get_options(GstElement* element) {
  medit::EditOptions options = medit::copy_field_under_lock(element, get_options(element));
  options.request.edit_context = medit::get_edit_context(element);
  return options;
}

void gst_medit_edit_src_add_pad_templates(GstElementClass* element_class,
                                          const medit::Caps& video_caps,
                                          const medit::Caps& audio_caps) {
  medit::add_pad_template(element_class, "video", GST_PAD_ALWAYS, video_caps);
  medit::add_pad_template(element_class, "audio", GST_PAD_ALWAYS, audio_caps);
  medit::add_pad_template(element_class, "audio_%u", GST_PAD_REQUEST, audio_caps);
  for (const char* pad_name : {"subtitle_%u", "rationale"})
    medit::add_pad_template(element_class, pad_name, GST_PAD_REQUEST,
                            medit::parse_caps(medit::kSubtitleCaps));
}
