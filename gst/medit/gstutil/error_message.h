#pragma once

#include <gst/gst.h>

#include <string>

#include "medit/util/error.h"

namespace medit {

/// Returns an error message from `element` with the GStreamer domain and code of `error`.
[[nodiscard]] GstMessage* make_error_message(GstElement* element, const Error& error);

/// Returns the ErrorCode of a `message` that make_error_message() made, and `fallback_code` for any
/// other error message.
[[nodiscard]] ErrorCode get_error_code(GstMessage* message, ErrorCode fallback_code);

}  // namespace medit
