#pragma once

#include <gst/audio/audio.h>

#include "medit/gstutil/sync_pipeline.h"
#include "medit/session/edit_session.h"

namespace medit {

inline constexpr Time kDefaultFadeDuration = 5ms;
inline constexpr const char* kRawAudioCaps =
    "audio/x-raw, format=" GST_AUDIO_NE(F32) ", layout=interleaved";

struct AudioSettings {
  int track_index = 0;
  Time fade_duration = kDefaultFadeDuration;  ///< The fade applies on each side of a splice point.
  /// Whether the last clip also fades out, because further clips may be appended later.
  bool fade_out_last_clip = false;
};

/// Passes the audio of `session` in `output_range` to `on_sample` as gapless, interleaved F32
/// buffers with output timestamps. The sample rate and channel layout are those of the first source
/// that has the selected track. A source without that track contributes silence.
void render_audio(EditSession& session, const AudioSettings& settings, TimeRange output_range,
                  const std::stop_token& stop_token, const SampleCallback& on_sample);

}  // namespace medit
