#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>

#include "medit/element/error_reporter.h"
#include "medit/element/stream_generator.h"

G_BEGIN_DECLS

#define GST_TYPE_MEDIT_MULTI_SRC (gst_medit_multi_src_get_type())
G_DECLARE_DERIVABLE_TYPE(GstMeditMultiSrc, gst_medit_multi_src, GST, MEDIT_MULTI_SRC, GstElement)

/// The base class of sources with several pads. It implements state changes, events and queries,
/// and adds the pads `video` and `audio`, whose templates a subclass must provide.
struct _GstMeditMultiSrcClass {
  GstElementClass parent_class;

  /// Creates the generator during the change from READY to PAUSED. Throws if a property is invalid.
  std::unique_ptr<medit::StreamGenerator> (*make_generator)(GstElement* element,
                                                            medit::ErrorReporter& error_reporter);
  /// Returns the result of a URI query, or an empty string if no location is set.
  std::string (*get_uri)(GstElement* element);
};

/// Adds a source pad. Returns null if the element is in PAUSED or PLAYING.
GstPad* gst_medit_multi_src_add_pad(GstElement* element, GstPadTemplate* pad_template,
                                    const char* pad_name);

G_END_DECLS
