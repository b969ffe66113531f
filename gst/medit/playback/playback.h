#pragma once

#include "medit/audio/audio_renderer.h"
#include "medit/plan/decode_groups.h"

namespace medit {

/// One decoder processes the current clip, and the other prefetches the next clip.
inline constexpr unsigned kPlaybackDecoderCount = 2;
inline constexpr std::size_t kMaxBufferedFrameBytes = 48 << 20;

/// Passes each frame that is displayed in `output_range` to `on_sample`, decoded, in display
/// orientation and with output timestamps. The next clip is decoded ahead on another thread.
void play_video(EditSession& session, TimeRange output_range, const std::stop_token& stop_token,
                const SampleCallback& on_sample);

/// Returns the caps of the frames that play_video() outputs.
[[nodiscard]] Caps get_playback_caps(EditSession& session, const std::stop_token& stop_token);
/// Acts as play_video() on the calling thread, for `merged_clips` that are in ascending order in
/// one source. The frames are converted to `output_caps`.
void play_clips(EditSession& session, MergedClips merged_clips, const Caps& output_caps,
                TimeRange output_range, const std::stop_token& stop_token,
                const SampleCallback& on_sample);

/// Acts as render_audio(), but decodes ahead on another thread, so that the seek to the next clip
/// does not stall playback.
void play_audio(EditSession& session, const AudioSettings& settings, TimeRange output_range,
                const std::stop_token& stop_token, const SampleCallback& on_sample);

}  // namespace medit
