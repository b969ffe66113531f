#pragma once

#include "medit/gstutil/gst_ref.h"

namespace medit {

/// The muxer's sink pad for one stream, and the muxer's source pad.
struct MuxerPads {
  GstRef<GstPad> sink_pad, src_pad;
};

/// Returns the pads of the GstAggregator-based muxer that `src_pad` is linked to, either directly
/// or through filters. The pads are null if there is no such muxer.
[[nodiscard]] MuxerPads find_downstream_muxer(GstPad* src_pad);

/// Sets the `latency` of the muxer downstream of `src_pad`, unless the application has set it. With
/// a latency of 0, a GstAggregator queues only one packet and wakes its thread for each, which
/// slows a long stream copy by a third.
void enable_muxer_queueing(GstPad* src_pad);

}  // namespace medit
