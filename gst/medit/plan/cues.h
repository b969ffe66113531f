#pragma once

#include "medit/timeline/timeline.h"

namespace medit {

/// A subtitle text and the time range during which it is displayed.
struct Cue {
  TimeRange time_range;
  std::string text;

  bool operator==(const Cue&) const = default;
};

/// Trims the source's `cues` to `clip`, and returns them sorted and in output time. MP4 displays
/// one cue at a time, so overlapping cues are merged into a multi-line cue.
[[nodiscard]] std::vector<Cue> retime_cues(const std::vector<Cue>& cues, const Clip& clip);

/// Returns one cue, in output time, for each clip of `timeline` that has a rationale.
[[nodiscard]] std::vector<Cue> make_rationale_cues(const Timeline& timeline);

}  // namespace medit
