#pragma once

#include <optional>
#include <span>

#include "medit/plan/packet_info.h"
#include "medit/plan/sampling_params.h"

namespace medit {

/// The selected frames that are decoded from the same random access point.
struct SampleRun {
  std::vector<Time> frame_times;  ///< The PTS of each selected frame, in ascending order.
  /// The number of frames that must be decoded to output the selected frames.
  std::size_t decoded_frame_count = 0;
  Time decode_start_time{};  ///< The PTS of the random access point.
};

/// Returns the nominal sample times for `video_duration`, starting at 0. Throws if their count
/// exceeds SamplingParams::kMaxFrameCount.
[[nodiscard]] std::vector<Time> compute_sample_times(const SamplingParams& sampling_params,
                                                     Time video_duration);

/// Returns the maximum distance by which a sample may be moved from its nominal time, for a video
/// whose duration is `video_duration`.
[[nodiscard]] Time compute_sample_tolerance(const SamplingParams& sampling_params,
                                            Time video_duration);

/// Selects, for each of `sample_times`, the frame within `tolerance` that has the lowest decoding
/// cost, and the nearest one in a tie. If no frame is within `tolerance`, it selects the frame at
/// which a cut at that time would start. No frame is selected twice.
[[nodiscard]] std::vector<SampleRun> plan_samples(const PacketIndex& packets,
                                                  std::span<const Time> sample_times,
                                                  Time tolerance);

/// Selects, in a single pass over a stream, the frame nearest to each multiple of an interval.
class SampleSelector {
 public:
  explicit SampleSelector(double interval_seconds) : interval_seconds_{interval_seconds} {}

  /// Returns whether the frame that is displayed during `display_range` is selected. It must be
  /// called for each frame, in display order.
  [[nodiscard]] bool select_frame(TimeRange display_range);

 private:
  double interval_seconds_;
  std::optional<Time> previous_pts_;
  double next_sample_seconds_ = 0;
};

}  // namespace medit
