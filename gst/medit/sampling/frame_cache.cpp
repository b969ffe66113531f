#include "medit/sampling/frame_cache.h"

#include <glib.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <utility>

#include "medit/util/error.h"
#include "medit/util/filesystem.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

/// Increment this version when the same SamplingParams produce different frames.
constexpr int kCacheVersion = 1;
constexpr std::uintmax_t kDefaultMaxCacheSizeMiB = 2048;

/// The header that precedes each JPEG in a cache file. The first record has the video's time range,
/// and the last record is a terminator with zero values. Neither has JPEG data.
struct RecordHeader {
  TimeRange display_range;
  std::int32_t width = 0;
  std::int32_t height = 0;
  std::uint64_t jpeg_size = 0;
  std::uint64_t checksum = 0;
};

std::string_view get_header_bytes(const RecordHeader& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

std::uint64_t compute_checksum(const RecordHeader& header, std::string_view jpeg_data) {
  const std::hash<std::string_view> hasher;
  return hasher(get_header_bytes(header).substr(0, offsetof(RecordHeader, checksum))) ^
         hasher(jpeg_data);
}

/// Returns the next record of `input_stream`, or std::nullopt if it is truncated or its checksum
/// differs.
std::optional<JpegFrame> read_frame_record(std::istream& input_stream) {
  constexpr std::uint64_t kMaxJpegSizeBytes = 256 << 20;
  RecordHeader header;
  if (!input_stream.read(reinterpret_cast<char*>(&header), sizeof header) ||
      header.jpeg_size > kMaxJpegSizeBytes)
    return {};
  std::string jpeg_data(header.jpeg_size, '\0');
  if (!input_stream.read(jpeg_data.data(), std::ssize(jpeg_data)) ||
      compute_checksum(header, jpeg_data) != header.checksum)
    return {};
  return JpegFrame{header.display_range, header.width, header.height,
                   std::make_shared<std::string>(std::move(jpeg_data))};
}

/// Reads `input_stream` from its start, and returns whether all records up to the terminator are
/// valid.
bool read_cache_file(std::istream& input_stream, const std::function<void(Time)>& on_start,
                     const std::function<void(const JpegFrame&)>& on_frame) {
  const std::optional<JpegFrame> video_record = read_frame_record(input_stream.seekg(0));
  if (!video_record) return false;
  on_start(video_record->display_range.end);
  while (const std::optional<JpegFrame> frame = read_frame_record(input_stream)) {
    if (frame->jpeg_data->empty()) return true;
    on_frame(*frame);
  }
  return false;
}

/// Deletes the least recently used files in `cache_directory` until the total size is at most
/// `max_size_bytes`.
void evict_lru_entries(const fs::path& cache_directory, std::uintmax_t max_size_bytes) {
  std::error_code error;  // Another process may delete a file concurrently.
  std::vector<std::pair<fs::file_time_type, fs::path>> cache_entries;
  for (const fs::directory_entry& entry : fs::directory_iterator{cache_directory, error})
    cache_entries.emplace_back(entry.last_write_time(error), entry.path());
  std::ranges::sort(cache_entries, std::greater{});
  std::uintmax_t total_size_bytes = 0;
  for (const auto& [mtime, entry_path] : cache_entries) {
    const std::uintmax_t file_size_bytes = fs::file_size(entry_path, error);
    if (error) continue;
    total_size_bytes += file_size_bytes;
    if (total_size_bytes > max_size_bytes && fs::remove(entry_path, error)) {
      MEDIT_INFO(sampling, "frame cache evicted {}: {} bytes, limit {} bytes", entry_path.native(),
                 file_size_bytes, max_size_bytes);
    }
  }
}

}  // namespace

FrameCache::FrameCache(const std::string& video_path, const SamplingParams& sampling_params) {
  const char* max_size_mib_text = g_getenv("MEDIT_CACHE_MIB");
  max_size_bytes_ = (max_size_mib_text ? g_ascii_strtoull(max_size_mib_text, nullptr, 10)
                                       : kDefaultMaxCacheSizeMiB)
                    << 20;
  std::error_code ignored_error;
  const std::string cache_key =
      std::format("{} {} {} {} {} {} {} {} {}", kCacheVersion,
                  fs::canonical(video_path, ignored_error).native(), get_file_signature(video_path),
                  format_number(sampling_params.fps), sampling_params.frame_count,
                  sampling_params.has_automatic_rate() ? sampling_params.max_frame_count : 0,
                  sampling_params.width, sampling_params.is_exact, sampling_params.jpeg_quality);
  entry_path_ =
      fs::path{g_get_user_cache_dir()} / "gst-medit" / "stills" / compute_digest(cache_key, 32);
  MEDIT_DEBUG(sampling, "frame cache entry for {}: {}", video_path, entry_path_.native());
}

bool FrameCache::read_entry(const std::function<void(Time)>& on_start,
                            const std::function<void(const JpegFrame&)>& on_frame) const {
  if (max_size_bytes_ == 0) {
    MEDIT_INFO(sampling, "frame cache is disabled: MEDIT_CACHE_MIB is 0");
    return false;
  }
  std::ifstream input_stream{entry_path_, std::ios::binary};
  if (!read_cache_file(input_stream, [](Time) {}, [](const JpegFrame&) {})) {
    MEDIT_INFO(sampling, "frame cache miss: {} is {}", entry_path_.native(),
               input_stream.is_open() ? "corrupt" : "missing or unreadable");
    return false;
  }
  MEDIT_INFO(sampling, "frame cache hit: {}", entry_path_.native());
  std::error_code ignored_error;  // The cache may be read-only.
  fs::last_write_time(entry_path_, fs::file_time_type::clock::now(), ignored_error);
  if (read_cache_file(input_stream, on_start, on_frame)) return true;
  throw Error{ErrorCode::read_failed, "{}: the cache file was modified while it was being read",
              entry_path_.native()};
}

void FrameCache::start_entry(Time video_duration) {
  if (max_size_bytes_ == 0) return;
  const fs::path cache_directory = entry_path_.parent_path();
  // The frames may be from private videos, so only the owner may access the directory.
  if (g_mkdir_with_parents(cache_directory.c_str(), 0700) != 0) {
    const int error_number = errno;
    MEDIT_INFO(sampling, "frame cache is not written: cannot create {}: {}",
               cache_directory.native(), g_strerror(error_number));
    return;
  }
  try {
    output_stream_.open(
        atomic_file_.emplace(entry_path_, std::vector<std::string>{}).get_temporary_path(),
        std::ios::binary);
  } catch (const Error& error) {
    MEDIT_INFO(sampling, "frame cache is not written: {}", error.what());
    return;
  }
  write_frame(
      {.display_range = {0s, video_duration}, .jpeg_data = std::make_shared<std::string>()});
}

void FrameCache::write_frame(const JpegFrame& frame) {
  if (!atomic_file_) return;
  RecordHeader header{frame.display_range, frame.width, frame.height, frame.jpeg_data->size()};
  header.checksum = compute_checksum(header, *frame.jpeg_data);
  output_stream_ << get_header_bytes(header) << *frame.jpeg_data << std::flush;
  if (output_stream_ &&
      std::cmp_less_equal(std::streamoff{output_stream_.tellp()}, max_size_bytes_))
    return;
  MEDIT_INFO(sampling, "frame cache discarded {}: {}", entry_path_.native(),
             output_stream_ ? "the entry exceeds the size limit" : "a write failed");
  output_stream_.close();
  atomic_file_.reset();
}

void FrameCache::commit_entry() {
  write_frame({.jpeg_data = std::make_shared<std::string>()});
  if (!atomic_file_) return;
  try {
    atomic_file_->commit_file();
  } catch (const Error& error) {
    // Another process may have evicted the temporary file.
    MEDIT_INFO(sampling, "frame cache is not written: {}", error.what());
    return;
  }
  MEDIT_DEBUG(sampling, "frame cache stored {}", entry_path_.native());
  evict_lru_entries(entry_path_.parent_path(), max_size_bytes_);
}

}  // namespace medit
