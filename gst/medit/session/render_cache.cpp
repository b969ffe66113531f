#include "medit/session/render_cache.h"

#include "medit/timeline/timeline.h"
#include "medit/util/log.h"

namespace medit {

std::shared_ptr<MediaFile> RenderCache::open_source(const std::string& source_path,
                                                    int video_track_index,
                                                    const std::stop_token& stop_token) {
  const std::scoped_lock lock{sources_mutex_};
  std::shared_ptr<MediaFile>& source = sources_[{source_path, video_track_index}];
  MEDIT_DEBUG(session, "render cache {}: source {}, video track {}", source ? "hit" : "miss",
              source_path, video_track_index);
  if (!source) source = std::make_shared<MediaFile>(source_path, video_track_index, stop_token);
  return source;
}

std::vector<TimeRange> RenderCache::split_segment(TimeRange segment_range, MediaFile& source,
                                                  const std::stop_token& stop_token) const {
  std::vector<TimeRange> chunk_ranges{segment_range};
  for (auto start_time_iterator = cut_start_times_.upper_bound(segment_range.start);
       start_time_iterator != cut_start_times_.end() && *start_time_iterator < segment_range.end;
       ++start_time_iterator) {
    const Time split_pts = snap_time_to_frame(
        *start_time_iterator, source.find_frame(*start_time_iterator, stop_token).display_range);
    if (split_pts <= chunk_ranges.back().start || split_pts >= segment_range.end) continue;
    chunk_ranges.back().end = split_pts;
    chunk_ranges.push_back({split_pts, segment_range.end});
  }
  return chunk_ranges;
}

const std::vector<Sample>* RenderCache::find_chunk(const std::string& cache_key) {
  const std::scoped_lock lock{chunks_mutex_};
  const auto entry = chunks_.find(cache_key);
  return entry == chunks_.end() ? nullptr : &entry->second;
}

bool RenderCache::try_reserve_space(const Sample& packet) {
  const std::scoped_lock lock{chunks_mutex_};
  const bool was_within_capacity = reserved_bytes_ <= capacity_bytes_;
  reserved_bytes_ += gst_buffer_get_size(packet.buffer.get());
  if (reserved_bytes_ <= capacity_bytes_) return true;
  if (was_within_capacity && capacity_bytes_ > 0) {
    MEDIT_INFO(session,
               "render cache is full at {} bytes in {} chunks; further chunks are not stored",
               capacity_bytes_, chunks_.size());
  }
  return false;
}

void RenderCache::store_chunk(const std::string& cache_key, std::vector<Sample>&& packets) {
  const std::scoped_lock lock{chunks_mutex_};
  chunks_.try_emplace(cache_key, std::move(packets));
}

}  // namespace medit
