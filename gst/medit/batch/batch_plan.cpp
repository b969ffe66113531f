#include "medit/batch/batch_plan.h"

#include <algorithm>

#include "medit/batch/output_names.h"
#include "medit/batch/video_probe.h"
#include "medit/util/file_lock.h"
#include "medit/util/filesystem.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

std::vector<std::string> make_file_names(const Dataset& dataset,
                                         const std::string& file_extension) {
  std::vector<std::string> file_names = make_output_names(dataset);
  for (std::string& file_name : file_names) file_name.append(".").append(file_extension);
  return file_names;
}

/// Copies the frame rate and duration of each unchanged video from `output_records`. Probing every
/// video would dominate the time of a run that has no pending task.
void restore_video_metadata(const Manifest::Records& output_records, VideoFiles& videos) {
  for (const auto& [file_name, record] : output_records) {
    const auto entry = videos.find(record.get_identifier("video_id"));
    if (entry == videos.end() ||
        record.get_identifier("source_stamp") != entry->second.file_signature)
      continue;
    const auto match_groups =
        regex_search_icase(R"(^(\d{1,9})(?:/(\d{1,9}))?$)", record.get_identifier("source_rate"));
    if (match_groups.empty()) continue;
    entry->second.frame_rate = FrameRate{std::stoi(match_groups[1]),
                                         match_groups[2].empty() ? 1 : std::stoi(match_groups[2])};
    entry->second.duration = from_seconds(record.at("source_duration").get_number());
  }
}

}  // namespace

BatchPlan::BatchPlan(Dataset dataset, BatchSettings settings, const std::stop_token& stop_token)
    : dataset_{std::move(dataset)},
      settings_{std::move(settings)},
      file_names_{make_file_names(dataset_, settings_.file_extension)},
      manifest_{settings_.output_directory, file_names_} {
  const std::vector<const Row*> selected_rows = select_rows(dataset_, settings_.row_filter);
  std::set<std::string> video_ids;
  for (const Row* row : selected_rows) video_ids.insert(row->video_id);
  videos_ = find_videos(settings_.video_directory, video_ids);
  const Manifest::Records output_records = manifest_.read_output_records();
  restore_video_metadata(output_records, videos_);
  probe_videos(videos_, stop_token);

  const VideoInfoLookup find_video_info = make_video_info_lookup(videos_);
  rate_estimates_ = resolve_timecode_rates(dataset_, settings_.rate_overrides, find_video_info);
  std::erase_if(rate_estimates_,
                [&](const auto& entry) { return !find_video_info(entry.first.video_id); });

  for (const Row& row : dataset_.rows) {
    if (!videos_.contains(row.video_id)) continue;
    const VideoFile& video = videos_.at(row.video_id);
    std::set<Time>& start_times = cut_start_times_[&video];
    for (const TimeRange& range : resolve_cuts(row.cut_list, video.get_video_info()).ranges)
      start_times.insert(range.start);
  }
  for (const Row* row : selected_rows) {
    RenderTask task{row, &videos_.at(row->video_id), file_names_[row->index]};
    task.fingerprint = task.compute_fingerprint(settings_.render_settings);
    task.error_message =
        row->error_message.empty() ? task.video->error_message : row->error_message;
    add_task(std::move(task), output_records);
  }
  std::ranges::stable_sort(pending_tasks_, {}, [](const RenderTask& task) {
    return std::pair{std::string_view{task.row->video_id}, -std::ssize(task.row->cut_list.cuts)};
  });
  MEDIT_INFO(batch, "{}: {} pending, {} cached, {} invalid", dataset_.name, pending_tasks_.size(),
             cached_count_, invalid_tasks_.size());
}

void BatchPlan::add_task(RenderTask task, const Manifest::Records& output_records) {
  if (!task.error_message.empty()) {
    initial_records_.emplace(task.file_name, task.make_failure_record(task.error_message));
    invalid_tasks_.push_back(std::move(task));
  } else if (const auto record =
                 task.find_cached_record(output_records, settings_.output_directory)) {
    MEDIT_DEBUG(batch, "cache hit: {} has fingerprint {}", task.file_name, task.fingerprint);
    initial_records_.emplace(task.file_name, *record);
    ++cached_count_;
  } else {
    initial_records_.emplace(task.file_name, Json::make_null());
    pending_tasks_.push_back(std::move(task));
  }
}

void BatchPlan::prepare_output_directory() const {
  create_output_directory(settings_.output_directory);
  FileLock::remove_stale_files(settings_.output_directory);
}

std::uintmax_t BatchPlan::estimate_required_bytes(std::size_t concurrency) const {
  constexpr double kSizeFactor = 1.2;  // Re-encoded frames are larger than the source's.
  const std::filesystem::path output_directory = settings_.output_directory;
  std::uintmax_t additional_bytes = 0;
  std::uintmax_t max_output_bytes = 0;
  for (const RenderTask& task : pending_tasks_) {
    const VideoFile& video = *task.video;
    Time edit_duration{};
    for (const TimeRange& range : resolve_cuts(task.row->cut_list, video.get_video_info()).ranges)
      edit_duration += std::min(range.end, video.duration) - std::min(range.start, video.duration);
    const auto output_bytes =
        static_cast<std::uintmax_t>(kSizeFactor * static_cast<double>(get_file_size(video.path)) *
                                    to_seconds(edit_duration) / to_seconds(video.duration));
    additional_bytes +=
        output_bytes - std::min(output_bytes, get_file_size(output_directory / task.file_name));
    max_output_bytes = std::max(max_output_bytes, output_bytes);
  }
  // The muxer keeps two copies of an MP4 file on disk while it moves the moov atom to the start.
  return additional_bytes + (max_output_bytes * std::min(concurrency, pending_tasks_.size()));
}

std::uintmax_t BatchPlan::get_available_bytes() const {
  std::filesystem::path existing_directory = std::filesystem::absolute(settings_.output_directory);
  while (!exists(existing_directory)) existing_directory = existing_directory.parent_path();
  return std::filesystem::space(existing_directory).available;
}

}  // namespace medit
