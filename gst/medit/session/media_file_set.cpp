#include "medit/session/media_file_set.h"

#include <algorithm>
#include <filesystem>

#include "medit/util/log.h"

namespace medit {

MediaFileSet::MediaFileSet(const CutList& cut_list, const std::string& default_source_path,
                           int video_track_index, RenderCache& render_cache,
                           const std::stop_token& stop_token) {
  std::map<std::filesystem::path, std::size_t> index_by_canonical_path;
  for (const Cut& cut : cut_list.cuts) {
    if (index_by_source_path_.contains(cut.source_path)) continue;
    const std::string source_path = resolve_source_path(cut_list, cut, default_source_path);
    std::error_code error;
    std::filesystem::path canonical_path = std::filesystem::canonical(source_path, error);
    // A failed call returns an empty path, which would make distinct sources share one index.
    if (error) canonical_path = source_path;
    const auto [entry, is_inserted] =
        index_by_canonical_path.try_emplace(canonical_path, get_source_count());
    index_by_source_path_[cut.source_path] = entry->second;
    if (!is_inserted) continue;
    const auto open_source = [&] {
      return render_cache.open_source(source_path, video_track_index, stop_token);
    };
    sources_.push_back(cut.source_path.empty()
                           ? open_source()
                           : with_error_context(cut_list.format_location(cut.number), open_source));
    std::ignore = get_source(entry->second);
  }
}

MediaFile& MediaFileSet::get_source(std::size_t source_index) {
  constexpr std::size_t kMaxOpenFileCount = 8;
  std::unique_lock lock{lru_mutex_};
  std::erase(open_files_lru_, source_index);
  open_files_lru_.push_back(source_index);
  if (open_files_lru_.size() > kMaxOpenFileCount) {
    MediaFile& evicted_source = *sources_[open_files_lru_.front()];
    open_files_lru_.pop_front();
    lock.unlock();
    MEDIT_DEBUG(session, "{}: evicted from the {} most recently used sources; closing its demuxers",
                evicted_source.get_path(), kMaxOpenFileCount);
    evicted_source.close_demuxers();
  }
  return *sources_.at(source_index);
}

int MediaFileSet::get_max_track_count(StreamKind stream_kind) const {
  int max_track_count = 0;
  for (const auto& source : sources_)
    max_track_count = std::max(max_track_count, source->get_track_counts().get_count(stream_kind));
  return max_track_count;
}

StreamInfo MediaFileSet::get_stream_info(StreamId stream_id, const std::stop_token& stop_token) {
  for (std::size_t source_index = 0; source_index < get_source_count(); ++source_index) {
    MediaFile& source = get_source(source_index);
    StreamInfo stream_info = with_error_context(
        source.get_path(), [&] { return source.get_stream_info(stream_id, stop_token); });
    if (stream_info.caps) return stream_info;
  }
  return {};
}

}  // namespace medit
