#include "medit/batch/video_probe.h"

#include "medit/demux/media_file.h"
#include "medit/util/threads.h"

namespace medit {

void probe_videos(VideoFiles& videos, const std::stop_token& stop_token) {
  std::vector<VideoFile*> pending_videos;
  for (auto& [video_id, video] : videos) {
    if (video.error_message.empty() && !video.frame_rate) pending_videos.push_back(&video);
  }
  run_jobs_in_parallel(pending_videos.size(), get_core_count(), [&](std::size_t index) {
    VideoFile& video = *pending_videos[index];
    try {
      MediaFile media_file{video.path, 0, stop_token};
      video.duration =
          with_error_context(video.path, [&] { return media_file.get_duration(stop_token); });
      video.start_timecode = media_file.get_start_timecode();
      video.frame_rate = media_file.get_video_track().get_frame_rate();
    } catch (const Error& error) {
      video.error_message = error.what();
    }
  });
}

VideoFiles find_and_probe_videos(const std::string& video_directory, const Dataset& dataset) {
  std::set<std::string> video_ids;
  for (const Row& row : dataset.rows) video_ids.insert(row.video_id);
  VideoFiles videos = find_videos(video_directory, video_ids);
  probe_videos(videos, {});
  return videos;
}

}  // namespace medit
