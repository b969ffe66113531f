#include "elements.h"

static gboolean plugin_init(GstPlugin* plugin) {
  return GST_ELEMENT_REGISTER(meditsrc, plugin) && GST_ELEMENT_REGISTER(meditsplice, plugin) &&
         GST_ELEMENT_REGISTER(meditsrcbin, plugin) && GST_ELEMENT_REGISTER(meditsamplesrc, plugin);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, medit,
                  "Plays and renders cut lists, and samples frames", plugin_init, MEDIT_VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
