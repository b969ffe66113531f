#pragma once

#include <stop_token>

#include "medit/dataset/video_finder.h"

namespace medit {

/// Reads the metadata of each of `videos` that has neither an error nor a frame rate. A failure is
/// stored in VideoFile::error.
void probe_videos(VideoFiles& videos, const std::stop_token& stop_token);

/// Finds the video of every row of `dataset` under `video_directory`, and probes it.
[[nodiscard]] VideoFiles find_and_probe_videos(const std::string& video_directory,
                                               const Dataset& dataset);

}  // namespace medit
