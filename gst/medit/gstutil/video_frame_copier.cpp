#include "medit/gstutil/video_frame_copier.h"

#include <algorithm>

#include "medit/util/error.h"

namespace medit {

VideoFrameCopier::VideoFrameCopier(const Caps& caps) {
  gst_video_info_from_caps(&video_info_, caps.get());
  GstStructure* pool_config = gst_buffer_pool_get_config(buffer_pool_.get());
  gst_buffer_pool_config_set_params(pool_config, caps.get(), video_info_.size, 0, 0);
  if (!gst_buffer_pool_set_config(buffer_pool_.get(), pool_config) ||
      !gst_buffer_pool_set_active(buffer_pool_.get(), TRUE)) {
    throw Error{ErrorCode::processing_failed,
                "failed to activate a buffer pool for {}x{} video frames of {} bytes",
                video_info_.width, video_info_.height, video_info_.size};
  }
}

VideoFrameCopier::~VideoFrameCopier() { gst_buffer_pool_set_active(buffer_pool_.get(), FALSE); }

Buffer VideoFrameCopier::remove_padding(Buffer frame) {
  const GstVideoMeta* video_meta = gst_buffer_get_video_meta(frame.get());
  if (!video_meta || (std::equal(video_meta->stride, video_meta->stride + video_meta->n_planes,
                                 video_info_.stride) &&
                      std::equal(video_meta->offset, video_meta->offset + video_meta->n_planes,
                                 video_info_.offset))) {
    return frame;
  }
  GstBuffer* pool_buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(buffer_pool_.get(), &pool_buffer, nullptr) != GST_FLOW_OK) {
    throw std::bad_alloc{};
  }
  Buffer output_buffer{pool_buffer};
  gst_buffer_copy_into(
      output_buffer.get(), frame.get(),
      static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0, -1);

  GstVideoFrame source_frame;
  GstVideoFrame destination_frame;
  if (!gst_video_frame_map(&source_frame, &video_info_, frame.get(), GST_MAP_READ))
    throw std::bad_alloc{};
  const bool is_mapped =
      gst_video_frame_map(&destination_frame, &video_info_, output_buffer.get(), GST_MAP_WRITE);
  if (is_mapped) {
    gst_video_frame_copy(&destination_frame, &source_frame);
    gst_video_frame_unmap(&destination_frame);
  }
  gst_video_frame_unmap(&source_frame);
  if (!is_mapped) throw std::bad_alloc{};
  return output_buffer;
}

}  // namespace medit
