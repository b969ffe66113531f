#pragma once

#include "medit/demux/mp4/boxes.h"

namespace medit {

/// Patches the sample entry of the audio trak box `track`, so that qtdemux outputs its PCM with the
/// correct sample format, channel order and timestamps.
void patch_audio_sample_entry(Box track);

}  // namespace medit
