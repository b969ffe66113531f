#pragma once

#include "medit/demux/media_file.h"

namespace medit {

/// Returns the language and title tags of `stream_info`. Other stream tags may be invalid after an
/// edit, or may contain private data.
[[nodiscard]] GstRef<GstTagList> filter_track_tags(const StreamInfo& stream_info);
/// Returns the global tags of `stream_info`, except those that an edit invalidates.
[[nodiscard]] GstRef<GstTagList> filter_file_tags(const StreamInfo& stream_info);

}  // namespace medit
