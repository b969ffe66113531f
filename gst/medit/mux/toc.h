#pragma once

#include "medit/gstutil/gst_ref.h"
#include "medit/timeline/timeline.h"

namespace medit {

/// Returns a table of contents with one edition that has a chapter for each clip of `timeline`. A
/// chapter's title is the cut's rationale, or "Cut N" if the rationale is empty.
[[nodiscard]] GstRef<GstToc> make_toc(const Timeline& timeline);

}  // namespace medit
