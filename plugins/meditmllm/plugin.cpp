#include "elements.h"
#include "medit/mllm/curl/curl_backend.h"

static gboolean plugin_init(GstPlugin* plugin) {
  medit::install_curl_backend();
  return GST_ELEMENT_REGISTER(meditmllmsink, plugin) && GST_ELEMENT_REGISTER(meditlivesrc, plugin);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, meditmllm,
                  "Requests edits from multimodal models", plugin_init, MEDIT_VERSION, "LGPL",
                  PACKAGE, "Unknown package origin")
