#pragma once

#include "medit/splice/splice_config.h"

namespace medit {

/// run_splice() adds this offset to each PTS and DTS, so that no DTS is negative.
inline constexpr Time kSpliceTimestampOffset = 1000h;

/// Smart-renders the video of `session`, and passes each packet to `on_sample` in decode order. All
/// packets have the same caps. The call modifies `config`, which cannot be used for a second call.
void run_splice(EditSession& session, SpliceConfig& config, const DownstreamCaps& downstream_caps,
                const std::stop_token& stop_token, const SampleCallback& on_sample);

/// Returns the union of the caps that run_splice() can output.
[[nodiscard]] Caps get_splice_output_caps();

}  // namespace medit
