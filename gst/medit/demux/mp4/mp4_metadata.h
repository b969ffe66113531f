#pragma once

#include <gst/video/video.h>

#include <map>

#include "medit/demux/stream_id.h"
#include "medit/gstutil/gst_ref.h"
#include "medit/timeline/time_resolver.h"

namespace medit {

class File;

/// The metadata of an MP4 or QuickTime file that qtdemux does not expose.
struct Mp4Metadata {
  struct Video {
    unsigned timescale = 0;
    Bytes display_matrix;
    /// The rotation and flip that `display_matrix` specifies.
    GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY;
    Time edit_list_end_time = kMaxTime;  ///< kMaxTime if the track has no usable edit list.
    std::optional<GstVideoMasteringDisplayInfo> mastering_display_info;
    std::optional<GstVideoContentLightLevel> content_light_level;
  };

  /// The end offset of an mdat, moov or moof box that extends past the end of the file, or 0 if the
  /// file is not truncated.
  std::uint64_t declared_size = 0;
  TrackCounts track_counts;
  std::vector<Video> video_tracks;
  std::map<StreamId, std::string> track_titles;
  StartTimecode start_timecode;
};

[[nodiscard]] Mp4Metadata parse_mp4_metadata(File& file);

}  // namespace medit
