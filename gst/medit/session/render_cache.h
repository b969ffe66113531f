#pragma once

#include <set>

#include "medit/demux/media_file.h"

namespace medit {

/// Caches open sources and encoded chunks of boundary segments for several edits of one video. It
/// is thread-safe, and several elements may share it.
class RenderCache {
 public:
  /// Encoded chunks are stored until they fill `capacity_bytes`, and are never evicted.
  /// `cut_start_times` holds the source start times of the cuts of all the edits.
  explicit RenderCache(std::size_t capacity_bytes, std::set<Time> cut_start_times = {})
      : capacity_bytes_{capacity_bytes}, cut_start_times_{std::move(cut_start_times)} {}

  /// Returns the cached source for `source_path` and `video_track_index`, and opens it on a cache
  /// miss.
  [[nodiscard]] std::shared_ptr<MediaFile> open_source(const std::string& source_path,
                                                       int video_track_index,
                                                       const std::stop_token& stop_token);

  /// Splits `segment_range` into chunks at each frame of `source` where a cut of any edit starts,
  /// so that edits whose boundary segments overlap can share the chunks.
  [[nodiscard]] std::vector<TimeRange> split_segment(TimeRange segment_range, MediaFile& source,
                                                     const std::stop_token& stop_token) const;

  /// Returns the packets stored under `cache_key`, or null on a cache miss. It does not wait for a
  /// chunk that another edit is encoding, because that edit may be blocked by its muxer.
  [[nodiscard]] const std::vector<Sample>* find_chunk(const std::string& cache_key);
  /// Adds the size of `packet` to the reserved total, and returns whether the total is within the
  /// capacity. After it has returned false, it always returns false.
  [[nodiscard]] bool try_reserve_space(const Sample& packet);
  /// Stores `packets` under `cache_key`, unless the key is already present.
  void store_chunk(const std::string& cache_key, std::vector<Sample>&& packets);

 private:
  const std::size_t capacity_bytes_;
  const std::set<Time> cut_start_times_;

  std::mutex sources_mutex_;
  std::map<std::pair<std::string, int>, std::shared_ptr<MediaFile>> sources_;

  std::mutex chunks_mutex_;
  std::map<std::string, std::vector<Sample>> chunks_;
  std::size_t reserved_bytes_ = 0;  // Includes the chunks that are being encoded.
};

}  // namespace medit
