#pragma once

#include "medit/gstutil/sync_pipeline.h"
#include "medit/session/edit_session.h"

namespace medit {

inline constexpr const char* kSubtitleCaps = "text/x-raw, format=utf8";

/// Passes the cues of subtitle track `track_index` to `on_sample`, with output timestamps and
/// clipped to `output_range`. Returns whether styling was removed from any cue.
bool render_subtitles(EditSession& session, int track_index, TimeRange output_range,
                      const std::stop_token& stop_token, const SampleCallback& on_sample);

/// Passes the rationale of each clip of `timeline` to `on_sample`, as a cue that has the clip's
/// output timestamps and is clipped to `output_range`.
void render_rationales(const Timeline& timeline, TimeRange output_range,
                       const SampleCallback& on_sample);

}  // namespace medit
