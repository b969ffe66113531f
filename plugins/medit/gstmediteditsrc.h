#pragma once

#include "medit/element/edit_generator.h"
#include "medit/element/gstmeditmultisrc.h"

/// The abstract parent of meditsrc and meditsplice, with their common properties and request pads.
struct GstMeditEditSrc {
  GstMeditMultiSrc parent;
  medit::EditOptions options;  // The object lock guards it.
};
using GstMeditEditSrcClass = GstMeditMultiSrcClass;

[[nodiscard]] GType gst_medit_edit_src_get_type();

/// Returns a copy of the element's properties, with its EditContext.
[[nodiscard]] medit::EditOptions gst_medit_edit_src_get_options(GstElement* element);

void gst_medit_edit_src_add_pad_templates(GstElementClass* element_class,
                                          const medit::Caps& video_caps,
                                          const medit::Caps& audio_caps);
