/**
 * SECTION:element-meditsrcbin
 *
 * Handles medit:// URIs. It wraps meditsrc, and exposes a sometimes pad for each stream that the
 * source has, as playbin requires.
 *
 * |[
 * gst-play-1.0 'medit:///videos/in.mp4?cuts=/videos/edit.json'
 * ]|
 */

#include <array>

#include "elements.h"
#include "medit/element/error_reporter.h"
#include "medit/element/properties.h"
#include "medit/gstutil/caps.h"
#include "medit/session/edit_context.h"
#include "medit/session/media_file_set.h"
#include "medit_uri.h"

G_DECLARE_FINAL_TYPE(GstMeditSrcBin, gst_medit_src_bin, GST, MEDIT_SRC_BIN, GstBin)

struct _GstMeditSrcBin {
  GstBin parent;
  GstElement* edit_src;  // The bin owns this meditsrc element.
};

static void init_uri_handler(gpointer interface, gpointer interface_data);

G_DEFINE_TYPE_WITH_CODE(GstMeditSrcBin, gst_medit_src_bin, GST_TYPE_BIN,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_URI_HANDLER, init_uri_handler))
GST_ELEMENT_REGISTER_DEFINE(meditsrcbin, "meditsrcbin", GST_RANK_MARGINAL,
                            gst_medit_src_bin_get_type())

namespace {

constexpr std::array kPadNames{"video", "audio"};

medit::MeditUri read_source_uri(GstElement* edit_src) {
  gchar* source_path = nullptr;
  gchar* cut_list_path = nullptr;
  g_object_get(edit_src, "location", &source_path, "cuts", &cut_list_path, nullptr);
  return {medit::take_string(source_path), medit::take_string(cut_list_path)};
}

gchar* get_uri(GstURIHandler* handler) {
  const medit::MeditUri uri = read_source_uri(GST_MEDIT_SRC_BIN(handler)->edit_src);
  return uri.source_path.empty() ? nullptr : g_strdup(uri.to_string().c_str());
}

gboolean set_uri(GstURIHandler* handler, const gchar* uri_text, GError** error) {
  const auto uri = medit::MeditUri::from_string(uri_text);
  if (!uri) {
    g_set_error(error, GST_URI_ERROR, GST_URI_ERROR_BAD_URI,
                "%s is not of the form medit://SOURCE?cuts=CUTS", uri_text);
    return FALSE;
  }
  if (GST_STATE(handler) > GST_STATE_READY) {
    g_set_error(error, GST_URI_ERROR, GST_URI_ERROR_BAD_STATE,
                "property uri is writable only in the NULL or READY state");
    return FALSE;
  }
  g_object_set(GST_MEDIT_SRC_BIN(handler)->edit_src, "location", uri->source_path.c_str(), "cuts",
               uri->cut_list_path.c_str(), nullptr);
  return TRUE;
}

void set_property(GObject* object, guint /*property_id*/, const GValue* value,
                  GParamSpec* /*param_spec*/) {
  g_autoptr(GError) error = nullptr;
  const gchar* uri = g_value_get_string(value);
  if (set_uri(GST_URI_HANDLER(object), uri ? uri : "", &error) ||
      error->code != GST_URI_ERROR_BAD_URI)
    return;
  // A property setter cannot fail, so clear the location to fail the next change to PAUSED.
  g_object_set(GST_MEDIT_SRC_BIN(object)->edit_src, "location", nullptr, nullptr);
}

void get_property(GObject* object, guint /*property_id*/, GValue* value,
                  GParamSpec* /*param_spec*/) {
  g_value_take_string(value, get_uri(GST_URI_HANDLER(object)));
}

void expose_pad(GstMeditSrcBin* self, const char* pad_name) {
  const medit::GstRef<GstPad> target_pad{gst_element_get_static_pad(self->edit_src, pad_name)};
  GstPad* pad = gst_ghost_pad_new_from_template(
      pad_name, target_pad.get(), gst_element_get_pad_template(GST_ELEMENT(self), pad_name));
  gst_pad_set_active(pad, TRUE);
  gst_element_add_pad(GST_ELEMENT(self), pad);
}

void expose_streams(GstMeditSrcBin* self) {
  const medit::MeditUri uri = read_source_uri(self->edit_src);
  if (uri.source_path.empty())
    throw medit::Error{medit::ErrorCode::read_failed,
                       "property uri is unset or invalid: expected medit://SOURCE?cuts=CUTS"};
  const auto cut_list = std::make_shared<const medit::CutList>(
      medit::parse_cut_list(medit::read_cut_list_text(uri.cut_list_path), uri.cut_list_path));
  medit::set_edit_context(self->edit_src, {cut_list});
  medit::RenderCache render_cache{0};
  const medit::MediaFileSet source_files{*cut_list, uri.source_path, 0, render_cache, {}};
  expose_pad(self, "video");
  if (source_files.get_max_track_count(medit::StreamKind::audio) > 0) expose_pad(self, "audio");
  gst_element_no_more_pads(GST_ELEMENT(self));
}

void remove_pads(GstElement* element) {
  for (const char* pad_name : kPadNames) {
    const medit::GstRef<GstPad> pad{gst_element_get_static_pad(element, pad_name)};
    if (!pad) continue;
    gst_ghost_pad_set_target(GST_GHOST_PAD(pad.get()), nullptr);
    gst_element_remove_pad(element, pad.get());
  }
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  return medit::catch_exceptions(element, GST_STATE_CHANGE_FAILURE, [&] {
    if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
      remove_pads(element);
      expose_streams(GST_MEDIT_SRC_BIN(element));
    }
    const GstStateChangeReturn state_change_result =
        GST_ELEMENT_CLASS(gst_medit_src_bin_parent_class)->change_state(element, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) remove_pads(element);
    return state_change_result;
  });
}

}  // namespace

static void init_uri_handler(gpointer interface, gpointer /*interface_data*/) {
  auto* handler = static_cast<GstURIHandlerInterface*>(interface);
  handler->get_type = [](GType) { return GST_URI_SRC; };
  handler->get_protocols = [](GType) {
    static constexpr std::array<const gchar*, 2> kProtocols{"medit", nullptr};
    return kProtocols.data();
  };
  handler->get_uri = get_uri;
  handler->set_uri = set_uri;
}

static void gst_medit_src_bin_init(GstMeditSrcBin* self) {
  self->edit_src = gst_element_factory_make("meditsrc", "edit");
  gst_bin_add(GST_BIN(self), self->edit_src);
}

static void gst_medit_src_bin_class_init(GstMeditSrcBinClass* klass) {
  G_OBJECT_CLASS(klass)->set_property = set_property;
  G_OBJECT_CLASS(klass)->get_property = get_property;
  g_object_class_install_property(G_OBJECT_CLASS(klass), 1,
                                  g_param_spec_string("uri", "URI", "medit://SOURCE?cuts=CUTS",
                                                      nullptr, medit::kPropertyFlags));
  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  element_class->change_state = change_state;
  medit::add_pad_template(element_class, "video", GST_PAD_SOMETIMES,
                          medit::parse_caps("video/x-raw"));
  medit::add_pad_template(element_class, "audio", GST_PAD_SOMETIMES,
                          medit::parse_caps("audio/x-raw"));
  medit::set_element_metadata(element_class,
                              {"meditsrcbin", "Edit URI source", "Source/Editor/Video/Audio",
                               "Plays the cut list that a medit:// URI specifies"});
}
