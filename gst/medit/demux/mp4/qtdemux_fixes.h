#pragma once

#include <gst/gst.h>

#include "medit/demux/mp4/boxes.h"

namespace medit {

/// Adds a probe to the qtdemux pad `sink_pad` that patches the boxes it reads, so that qtdemux
/// outputs every packet of the streams of `kind` with the correct timestamp.
void install_qtdemux_probe(GstPad* sink_pad, StreamKind kind);
/// Applies the patches of install_qtdemux_probe() in place to `moov`, the payload of a moov box.
void patch_moov_box(Box moov, StreamKind kind);

}  // namespace medit
