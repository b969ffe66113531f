#pragma once

#include <map>
#include <set>

#include "medit/dataset/dataset.h"

namespace medit {

/// Describes the file that a video ID resolves to.
struct VideoFile {
  std::string path;
  std::string file_signature;  ///< The size and mtime of `path`, from get_file_signature().
  std::string error_message;   ///< The reason why the video is unusable. Empty if it is usable.
  /// The video's frame rate. It is nullopt, and `duration` and `start_timecode` are invalid, until
  /// the file has been probed or its metadata has been restored from a manifest.
  std::optional<FrameRate> frame_rate;
  Time duration{};
  StartTimecode start_timecode;

  [[nodiscard]] std::optional<VideoInfo> get_video_info() const;
  void throw_if_error() const;
};

/// Maps a video ID to its file.
using VideoFiles = std::map<std::string, VideoFile>;

/// Searches `directory` recursively for "ID.ext" and "Title [ID].ext". The result has an entry for
/// each of `video_ids`.
[[nodiscard]] VideoFiles find_videos(const std::string& directory,
                                     const std::set<std::string>& video_ids);

struct VideoListing {
  VideoFiles videos;
  std::size_t excluded_count = 0;
};

/// Returns every video under `directory` whose file name matches none of `excluded_ids`.
[[nodiscard]] VideoListing list_videos(const std::string& directory,
                                       const std::set<std::string>& excluded_ids);

/// Returns a lookup function that holds a reference to `videos`.
[[nodiscard]] VideoInfoLookup make_video_info_lookup(const VideoFiles& videos);

}  // namespace medit
