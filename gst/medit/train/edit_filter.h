#pragma once

#include "medit/timeline/time_resolver.h"
#include "medit/util/option_spec.h"

namespace medit {

/// The limits that an edit must satisfy to be used for training. The reference edits of MEDit-Bench
/// have durations of 28 to 329 s, and their videos of 461 to 1,076 s.
struct EditFilter {
  /// The maximum time by which a cut's end may exceed the video's duration. Times are rounded in
  /// the prompt and in the response.
  static constexpr Time kMaxEndOvershoot = 1s;

  /// The limits for the edit's duration. Zero derives a limit from the video's duration.
  Time min_duration{}, max_duration{};
  Time min_cut_duration = 250ms;
  int min_cut_count = 2;
  int max_cut_count = 60;

  [[nodiscard]] OptionSpecs get_option_specs() {
    return {{"min-length",
             "Minimum duration of an edit; by default 25 s, or 5% of the video if that is less",
             &min_duration, 0.001, 86'400},
            {"max-length",
             "Maximum duration of an edit; by default 330 s, or 75% of the video if that is less",
             &max_duration, 0.001, 86'400},
            {"min-cut-length", "Minimum duration of a cut; by default 0.25 s", &min_cut_duration, 0,
             86'400},
            {"min-cuts", "Minimum number of cuts in an edit; adjacent cuts count as one",
             &min_cut_count, 1, 10'000},
            {"max-cuts", "Maximum number of cuts in an edit", &max_cut_count, 1, 10'000}};
  }

  [[nodiscard]] bool has_conflicting_limits() const {
    return min_cut_count > max_cut_count || (max_duration > 0s && min_duration > max_duration);
  }
  /// Returns a message for each limit that `cut_list` violates in a video of `video_duration`. The
  /// result is empty if the edit is accepted.
  [[nodiscard]] std::vector<std::string> find_rejection_reasons(const CutList& cut_list,
                                                                Time video_duration) const;
};

}  // namespace medit
