#include "medit/plan/cues.h"

#include <algorithm>
#include <map>
#include <set>

namespace medit {
namespace {

/// Containers round cue times to milliseconds, so an adjacent cue may overlap a cut by less than
/// this duration. Such an overlap is discarded.
constexpr Time kMinCueDuration = 2ms;
/// The maximum number of cues that are merged into one. More would not fit on the screen.
constexpr std::size_t kMaxMergedCueCount = 16;

}  // namespace

std::vector<Cue> retime_cues(const std::vector<Cue>& cues, const Clip& clip) {
  // Maps a source time to the indices of the cues that start or end at that time.
  std::map<Time, std::vector<std::size_t>> toggled_indices_by_time;
  for (std::size_t i = 0; i < cues.size(); ++i) {
    const TimeRange overlap_range{std::max(cues[i].time_range.start, clip.source_range.start),
                                  std::min(cues[i].time_range.end, clip.source_range.end)};
    if (overlap_range.get_duration() < kMinCueDuration || cues[i].text.empty()) continue;
    toggled_indices_by_time[overlap_range.start].push_back(i);
    toggled_indices_by_time[overlap_range.end].push_back(i);
  }
  std::vector<Cue> output_cues;
  std::set<std::size_t> active_indices;
  for (const auto& [source_time, toggled_indices] : toggled_indices_by_time) {
    const Time output_time = clip.to_output_time(source_time);
    if (!active_indices.empty()) output_cues.back().time_range.end = output_time;
    for (const std::size_t cue_index : toggled_indices) {
      if (active_indices.erase(cue_index) == 0) active_indices.insert(cue_index);
    }
    if (active_indices.empty()) continue;
    std::string& text = output_cues.emplace_back(Cue{{output_time, output_time}}).text;
    auto index_iterator = active_indices.begin();
    for (std::size_t i = 0; i < std::min(active_indices.size(), kMaxMergedCueCount); ++i) {
      text += (i > 0 ? "\n" : "") + cues[*index_iterator++].text;
    }
  }
  return output_cues;
}

std::vector<Cue> make_rationale_cues(const Timeline& timeline) {
  std::vector<Cue> cues;
  for (const Clip& clip : timeline.clips) {
    if (!clip.rationale.empty()) cues.push_back({clip.get_output_range(), clip.rationale});
  }
  return cues;
}

}  // namespace medit
