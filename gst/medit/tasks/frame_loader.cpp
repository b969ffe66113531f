#include "medit/tasks/frame_loader.h"

#include <filesystem>

#include "medit/sampling/frame_preprocessor.h"
#include "medit/sampling/sampler.h"

namespace medit {

SampledFrames load_frames(const std::string& video_path, const SamplingParams& sampling_params,
                          const std::stop_token& stop_token, const CutList* cut_list) {
  SampledFrames sampled_frames;
  sample_video(
      {video_path, sampling_params, cut_list}, stop_token,
      {[&](Time duration) { sampled_frames.range.end = duration; },
       [&](const Sample& jpeg_sample) { sampled_frames.add_frame(to_jpeg_frame(jpeg_sample)); }});
  return sampled_frames;
}

const SampledFrames& LazySampledFrames::get_frames(const std::stop_token& stop_token) {
  const std::scoped_lock lock{mutex_};
  if (cached_error_) throw Error{*cached_error_};
  try {
    if (!sampled_frames_)
      sampled_frames_ = load_frames(video_path_, sampling_params_, stop_token, cut_list_);
  } catch (const Error& error) {
    cached_error_ = error;
    throw;
  }
  return *sampled_frames_;
}

std::string derive_video_id(const std::string& video_path) {
  return std::filesystem::path{video_path}.stem();
}

}  // namespace medit
