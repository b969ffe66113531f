#pragma once

#include <fstream>
#include <functional>
#include <optional>

#include "medit/plan/jpeg_frame.h"
#include "medit/plan/sampling_params.h"
#include "medit/util/atomic_file.h"

namespace medit {

/// Reads and writes the cache entry for one video and one set of SamplingParams: a file of JPEG
/// frames in the user's cache directory. The least recently used entries are evicted when the cache
/// exceeds MEDIT_CACHE_MIB. A cache that is unreadable or unwritable is not an error.
class FrameCache {
 public:
  FrameCache(const std::string& video_path, const SamplingParams& sampling_params);

  /// Calls `on_start` and then `on_frame` for each cached frame. If the entry is missing or
  /// corrupt, returns false without calling either.
  bool read_entry(const std::function<void(Time video_duration)>& on_start,
                  const std::function<void(const JpegFrame&)>& on_frame) const;

  /// Starts to write the entry to a temporary file.
  void start_entry(Time video_duration);
  /// Appends `frame`. Discards the entry if the write fails or the entry exceeds the size limit.
  void write_frame(const JpegFrame& frame);
  /// Publishes the entry atomically, and evicts entries until the cache is within its size limit.
  void commit_entry();

 private:
  std::filesystem::path entry_path_;
  std::uintmax_t max_size_bytes_;
  std::optional<AtomicFile> atomic_file_;
  std::ofstream output_stream_;
};

}  // namespace medit
