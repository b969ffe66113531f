#pragma once

#include <deque>

#include "medit/session/render_cache.h"

namespace medit {

/// Holds the sources that a cut list references, indexed in order of first reference. It keeps the
/// 8 most recently used sources open (LRU), and closes the demuxers of the others. It is
/// thread-safe.
class MediaFileSet {
 public:
  /// `default_source_path` is the source of each cut in `cut_list` that specifies none.
  MediaFileSet(const CutList& cut_list, const std::string& default_source_path,
               int video_track_index, RenderCache& render_cache, const std::stop_token& stop_token);

  /// Returns the index of the source that `cut` references.
  [[nodiscard]] std::size_t get_source_index(const Cut& cut) const {
    return index_by_source_path_.at(cut.source_path);
  }
  /// Returns the source at `source_index`, and marks it as the most recently used.
  [[nodiscard]] MediaFile& get_source(std::size_t source_index);
  [[nodiscard]] std::size_t get_source_count() const { return sources_.size(); }

  /// Returns the maximum number of tracks of `stream_kind` over all sources.
  [[nodiscard]] int get_max_track_count(StreamKind stream_kind) const;
  /// Returns the metadata of `stream_id` from the first source that has that stream.
  [[nodiscard]] StreamInfo get_stream_info(StreamId stream_id, const std::stop_token& stop_token);

 private:
  std::vector<std::shared_ptr<MediaFile>> sources_;
  std::map<std::string, std::size_t> index_by_source_path_;  // The key is Cut::source_path.

  std::mutex lru_mutex_;
  std::deque<std::size_t> open_files_lru_;  // The most recently used index is at the back.
};

}  // namespace medit
