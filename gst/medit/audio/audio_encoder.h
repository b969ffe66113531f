#pragma once

#include "medit/audio/audio_renderer.h"

namespace medit {

/// Encodes the audio of `session` as one continuous stream, and passes each packet to `on_sample`.
/// The codec is AAC, or Opus if `downstream_caps` rejects AAC or Opus preserves more channels. The
/// stream starts in sync with the video without an edit list. `on_warning` reports a downmix.
void encode_audio(EditSession& session, const AudioSettings& settings, EncoderQuality quality,
                  const Caps& downstream_caps, const std::stop_token& stop_token,
                  const SampleCallback& on_sample,
                  const std::function<void(const std::string&)>& on_warning);

/// Returns the union of the caps that encode_audio() can output.
[[nodiscard]] Caps get_encoded_audio_caps();

}  // namespace medit
