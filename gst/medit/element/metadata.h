#pragma once

#include <gst/gst.h>

#include "medit/gstutil/gst_ref.h"

namespace medit {

struct ElementMetadata {
  const char* factory_name;  ///< The name of the element factory and its debug category.
  const char* long_name;
  const char* classification;
  const char* description;
};

/// Sets the metadata of `element_class`, and registers the element's debug category.
void set_element_metadata(GstElementClass* element_class, const ElementMetadata& metadata);
[[nodiscard]] GstDebugCategory* get_element_category(GstElement* element);

void add_pad_template(GstElementClass* element_class, const char* template_name,
                      GstPadPresence presence, const Caps& caps,
                      GstPadDirection direction = GST_PAD_SRC);

}  // namespace medit
