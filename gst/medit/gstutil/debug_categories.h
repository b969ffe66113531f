#pragma once

namespace medit {

/// Registers a GStreamer debug category for each LogCategory, and routes the library's log to
/// them. Call it after gst_init(); later calls have no effect.
void register_debug_categories();

}  // namespace medit
