#pragma once

#include <gst/video/video.h>

#include "medit/gstutil/gst_ref.h"

namespace medit {

/// Copies frames with padded strides or offsets into the default layout of their caps, for elements
/// that ignore GstVideoMeta.
class VideoFrameCopier {
 public:
  explicit VideoFrameCopier(const Caps& caps);
  VideoFrameCopier(const VideoFrameCopier&) = delete;
  VideoFrameCopier& operator=(const VideoFrameCopier&) = delete;
  ~VideoFrameCopier();

  /// Returns `frame` if it has the default layout, and otherwise a copy in that layout.
  [[nodiscard]] Buffer remove_padding(Buffer frame);

 private:
  GstVideoInfo video_info_{};
  GstRef<GstBufferPool> buffer_pool_{gst_video_buffer_pool_new()};
};

}  // namespace medit
