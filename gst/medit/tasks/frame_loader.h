#pragma once

#include <mutex>

#include "medit/mllm/predictor.h"
#include "medit/plan/sampling_params.h"
#include "medit/timeline/cut_list.h"

namespace medit {

/// Samples the video at `video_path` as JPEG frames. If `cut_list` is not null, samples the edit
/// that it defines instead.
[[nodiscard]] SampledFrames load_frames(const std::string& video_path,
                                        const SamplingParams& sampling_params,
                                        const std::stop_token& stop_token,
                                        const CutList* cut_list = nullptr);

/// Samples a video on the first get_frames(), and caches the frames or the error for all later
/// calls. It is thread-safe.
class LazySampledFrames {
 public:
  LazySampledFrames(std::string video_path, const SamplingParams& sampling_params,
                    const CutList* cut_list = nullptr)
      : video_path_{std::move(video_path)},
        sampling_params_{sampling_params},
        cut_list_{cut_list} {}

  [[nodiscard]] const SampledFrames& get_frames(const std::stop_token& stop_token);

 private:
  std::string video_path_;
  SamplingParams sampling_params_;
  const CutList* cut_list_;
  std::mutex mutex_;
  std::optional<SampledFrames> sampled_frames_;
  std::optional<Error> cached_error_;
};

/// Returns the video ID that `video_path` implies: its file name without the extension.
[[nodiscard]] std::string derive_video_id(const std::string& video_path);

}  // namespace medit
