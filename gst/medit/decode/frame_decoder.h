#pragma once

#include <functional>

#include "medit/demux/track.h"
#include "medit/plan/sample_plan.h"

namespace medit {

using FrameCallback = std::function<void(Time source_time, Sample frame)>;

/// Passes each frame whose PTS is in `range` to `on_frame`, in display order, and throws if one
/// cannot be decoded. It decodes only the packets that those frames require.
void decode_frames(Track& video_track, TimeRange range, unsigned thread_count,
                   const std::stop_token& stop_token, const FrameCallback& on_frame);

/// Passes each frame whose PTS is in `ranges`, which must be sorted and disjoint, to `on_frame`. It
/// reads the packets from the first range to the last in a single pass, including the gaps.
void decode_frames(Track& video_track, std::span<const TimeRange> ranges, unsigned thread_count,
                   const std::stop_token& stop_token, const FrameCallback& on_frame);

/// Passes the frames at the `frame_times` of `runs` to `on_frame`, in display order.
void decode_samples(Track& video_track, std::span<const SampleRun> runs, unsigned thread_count,
                    const std::stop_token& stop_token, const FrameCallback& on_frame);

}  // namespace medit
