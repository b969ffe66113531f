#include "medit/plan/sample_plan.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "medit/timeline/time_spec.h"
#include "medit/timeline/timeline.h"
#include "medit/util/error.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// The maximum distance by which a sample is moved. Keyframe intervals are rarely longer, and a
/// larger tolerance would require reading more of the file.
constexpr Time kMaxSampleTolerance = 6s;

struct CandidateFrame {
  Time pts{};
  /// The index of the packet at which decoding must start to output this frame.
  std::size_t keyframe_index = 0;
  /// The number of reference frames from that packet to this frame, inclusive.
  std::size_t reference_count = 0;
  bool is_reference = true;
};

/// Returns the displayed frames of `packets`, in display order.
std::vector<CandidateFrame> list_candidate_frames(const PacketIndex& packets) {
  std::vector<CandidateFrame> frames;
  std::vector<std::size_t> preceding_reference_counts;
  std::size_t reference_count = 0;
  std::size_t keyframe_index = 0;
  std::size_t previous_keyframe_index = 0;
  for (std::size_t i = 0; i < packets.size(); ++i) {
    const PacketInfo& packet = packets[i];
    if (packet.random_access_type != RandomAccessType::none)
      previous_keyframe_index = std::exchange(keyframe_index, i);
    preceding_reference_counts.push_back(reference_count);
    reference_count += packet.is_reference ? 1 : 0;
    const std::size_t decode_start_index =
        packet.pts < packets[keyframe_index].pts ? previous_keyframe_index : keyframe_index;
    if (packet.is_displayed) {
      frames.push_back({packet.pts, decode_start_index,
                        reference_count - preceding_reference_counts[decode_start_index],
                        packet.is_reference});
    }
  }
  std::ranges::stable_sort(frames, {}, &CandidateFrame::pts);
  return frames;
}

/// Returns the element of `frames` to which a cut boundary at `sample_time` would snap.
const CandidateFrame& find_snapped_frame(const std::vector<CandidateFrame>& frames,
                                         Time sample_time) {
  const auto next_frame = std::ranges::upper_bound(frames, sample_time, {}, &CandidateFrame::pts);
  if (next_frame == frames.begin()) return *next_frame;
  const CandidateFrame& displayed_frame = *std::prev(next_frame);
  const bool should_snap_forward =
      next_frame != frames.end() &&
      snap_time_to_frame(sample_time, {displayed_frame.pts, next_frame->pts}) == next_frame->pts;
  return should_snap_forward ? *next_frame : displayed_frame;
}

}  // namespace

std::vector<Time> compute_sample_times(const SamplingParams& sampling_params, Time video_duration) {
  const double interval_seconds = sampling_params.get_interval_seconds(video_duration);
  const double sample_count =
      std::max(std::ceil(to_seconds(video_duration) / interval_seconds - 1e-6), 1.0);
  if (sample_count > SamplingParams::kMaxFrameCount) {
    throw Error{ErrorCode::invalid_argument,
                "sample count {:.0f} for a duration of {} exceeds the limit of {}", sample_count,
                format_time(video_duration), SamplingParams::kMaxFrameCount};
  }
  std::vector<Time> sample_times(static_cast<std::size_t>(sample_count));
  for (std::size_t i = 0; i < sample_times.size(); ++i)
    sample_times[i] = from_seconds(interval_seconds * static_cast<double>(i));
  return sample_times;
}

Time compute_sample_tolerance(const SamplingParams& sampling_params, Time video_duration) {
  if (sampling_params.is_exact) return 0s;
  return std::min(from_seconds(sampling_params.get_interval_seconds(video_duration) / 4),
                  kMaxSampleTolerance);
}

std::vector<SampleRun> plan_samples(const PacketIndex& packets, std::span<const Time> sample_times,
                                    Time tolerance) {
  const std::vector<CandidateFrame> frames = list_candidate_frames(packets);
  if (frames.empty()) return {};
  // For each keyframe index, the number of reference frames that the selected frames require.
  // Decoding the last sample of a GOP also decodes the references of its earlier samples, so the
  // samples are selected in reverse order.
  std::vector<std::size_t> decoded_reference_counts(packets.size());
  std::set<const CandidateFrame*> selected_frames;
  for (std::size_t i = sample_times.size(); i-- > 0;) {
    const Time sample_time = sample_times[i];
    const auto compute_cost = [&](const CandidateFrame& frame) {
      const std::size_t additional_reference_count =
          frame.reference_count -
          std::min(frame.reference_count, decoded_reference_counts[frame.keyframe_index]);
      return std::pair{additional_reference_count + (frame.is_reference ? 0 : 1),
                       std::chrono::abs(frame.pts - sample_time)};
    };
    const auto window_begin =
        std::ranges::lower_bound(frames, sample_time - tolerance, {}, &CandidateFrame::pts);
    const auto window_end =
        std::ranges::upper_bound(frames, sample_time + tolerance, {}, &CandidateFrame::pts);
    // The sample at time 0 is never moved, because downstream elements measure time from it.
    const CandidateFrame& frame =
        window_begin != window_end && sample_time != 0s
            ? *std::ranges::min_element(window_begin, window_end, {}, compute_cost)
            : find_snapped_frame(frames, sample_time);
    std::size_t& decoded_reference_count = decoded_reference_counts[frame.keyframe_index];
    decoded_reference_count = std::max(decoded_reference_count, frame.reference_count);
    selected_frames.insert(&frame);
  }

  std::vector<SampleRun> runs;
  const CandidateFrame* previous_frame = nullptr;
  for (const CandidateFrame* frame : selected_frames) {
    if (previous_frame && previous_frame->pts == frame->pts) continue;
    if (!previous_frame || previous_frame->keyframe_index != frame->keyframe_index) {
      runs.push_back({.decoded_frame_count = decoded_reference_counts[frame->keyframe_index],
                      .decode_start_time = packets[frame->keyframe_index].pts});
    }
    runs.back().frame_times.push_back(frame->pts);
    runs.back().decoded_frame_count += frame->is_reference ? 0 : 1;
    previous_frame = frame;
  }
  MEDIT_DEBUG(plan, "selected {} of {} frames in {} GOPs for {} sample times, with tolerance {}",
              selected_frames.size(), frames.size(), runs.size(), sample_times.size(),
              format_time(tolerance));
  return runs;
}

bool SampleSelector::select_frame(TimeRange display_range) {
  // In a stream that is already sampled, the PTS difference exceeds the duration of each frame.
  const Time frame_spacing =
      std::max(display_range.get_duration(),
               display_range.start - previous_pts_.value_or(display_range.start));
  const bool is_first_frame = !std::exchange(previous_pts_, display_range.start);
  const double pts_seconds = to_seconds(display_range.start);
  if (!is_first_frame && pts_seconds + std::min(to_seconds(frame_spacing), interval_seconds_) / 2 <
                             next_sample_seconds_)
    return false;
  const double sample_index =
      std::floor(std::max(pts_seconds, next_sample_seconds_) / interval_seconds_ + 0.5);
  next_sample_seconds_ = (sample_index + 1) * interval_seconds_;
  return true;
}

}  // namespace medit
