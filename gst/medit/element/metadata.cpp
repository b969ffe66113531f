#include "medit/element/metadata.h"

#include "medit/gstutil/debug_categories.h"

namespace medit {
namespace {

GQuark get_category_quark() { return g_quark_from_static_string("medit-debug-category"); }

}  // namespace

void set_element_metadata(GstElementClass* element_class, const ElementMetadata& metadata) {
  gst_element_class_set_static_metadata(element_class, metadata.long_name, metadata.classification,
                                        metadata.description, "The gst-medit authors");
  register_debug_categories();
  GstDebugCategory* category = nullptr;
  GST_DEBUG_CATEGORY_INIT(category, metadata.factory_name, 0, metadata.long_name);
  g_type_set_qdata(G_TYPE_FROM_CLASS(element_class), get_category_quark(), category);
}

GstDebugCategory* get_element_category(GstElement* element) {
  return static_cast<GstDebugCategory*>(
      g_type_get_qdata(G_OBJECT_TYPE(element), get_category_quark()));
}

void add_pad_template(GstElementClass* element_class, const char* template_name,
                      GstPadPresence presence, const Caps& caps, GstPadDirection direction) {
  GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new(template_name, direction, presence, caps.get()));
}

}  // namespace medit
