#include "medit/session/edit_context.h"

namespace medit {
namespace {

constexpr const char* kEditContextType = "medit.edit-context";

}  // namespace

void set_edit_context(GstElement* element, EditContext edit_context) {
  auto* payload = new EditContext{std::move(edit_context)};
  g_autoptr(GBytes) payload_bytes = g_bytes_new_with_free_func(
      payload, sizeof(EditContext),
      [](gpointer user_data) { delete static_cast<EditContext*>(user_data); }, payload);
  g_autoptr(GstContext) gst_context = gst_context_new(kEditContextType, TRUE);
  gst_structure_set(gst_context_writable_structure(gst_context), "payload", G_TYPE_BYTES,
                    payload_bytes, nullptr);
  gst_element_set_context(element, gst_context);
}

EditContext get_edit_context(GstElement* element) {
  g_autoptr(GstContext) gst_context = gst_element_get_context(element, kEditContextType);
  if (!gst_context) return {};
  g_autoptr(GBytes) payload_bytes = nullptr;
  gst_structure_get(gst_context_get_structure(gst_context), "payload", G_TYPE_BYTES, &payload_bytes,
                    nullptr);
  return payload_bytes ? *static_cast<const EditContext*>(g_bytes_get_data(payload_bytes, nullptr))
                       : EditContext{};
}

}  // namespace medit
