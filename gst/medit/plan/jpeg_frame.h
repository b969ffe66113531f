#pragma once

#include <memory>
#include <string>

#include "medit/util/time.h"

namespace medit {

/// A sampled video frame, encoded as JPEG for use as model input.
struct JpegFrame {
  TimeRange display_range;  ///< The time range during which the video displays this frame.
  int width = 0;
  int height = 0;
  std::shared_ptr<const std::string> jpeg_data;
};

}  // namespace medit
