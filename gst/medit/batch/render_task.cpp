#include "medit/batch/render_task.h"

#include <format>

#include "medit/util/filesystem.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

FrameRate get_timecode_rate(const RenderTask& task) {
  return task.row->cut_list.timecode_rate.value_or(task.video->frame_rate.value_or(FrameRate{}));
}

/// Returns a manifest record with the members of `status_members`, followed by the row's columns.
Json make_record(const RenderTask& task, const Json& status_members) {
  Json record = Json::make_object({{"row", Json::make_count(task.row->index)}});
  record.add_missing_members(status_members);
  record.set_member("name", Json::make_string(task.file_name));
  record.set_member("video_id", Json::make_string(task.row->video_id));
  if (!task.row->rate_evidence.empty() && task.video->frame_rate) {
    record.set_member("timecode_rate",
                      Json::make_string(format_frame_rate(get_timecode_rate(task))));
    record.set_member("timecode_evidence", Json::make_string(task.row->rate_evidence));
  }
  record.set_member("format_version", Json::make_integer(kFormatVersion));
  record.add_missing_members(task.row->columns.copy_without_members({"segments"}));
  return record;
}

/// Returns a record with status "done". `render_statistics` comes from a new render, or is a cached
/// record of the same output.
Json make_completed_record(const RenderTask& task, const Json& render_statistics) {
  Json status_members = Json::make_object(
      {{"status", Json::make_string("done")}, {"output", Json::make_string(task.file_name)}});
  for (const char* key : {"frames", "copied_share", "duration", "bytes", "warnings"})
    status_members.set_member(key, render_statistics.at(key));
  const VideoFile& video = *task.video;
  status_members.add_missing_members(Json::make_object(
      {{"error", Json::make_null()},
       {"source", Json::make_string(video.path)},
       {"source_stamp", Json::make_string(video.file_signature)},
       {"source_rate",
        Json::make_string(format_frame_rate(video.frame_rate.value_or(FrameRate{})))},
       {"source_duration", Json::make_number(to_seconds(video.duration))},
       {"fingerprint", Json::make_string(task.fingerprint)}}));
  return make_record(task, status_members);
}

}  // namespace

std::string RenderTask::compute_fingerprint(const RenderSettings& settings) const {
  const CutList& cut_list = row->cut_list;
  std::string hash_input = std::format(
      "{} {} {} {} {} {} {} {}{}\n", settings.audio_track_selection,
      settings.subtitle_track_selection, get_quality_name(settings.splice_settings.quality),
      format_number(settings.fade_duration_ms), settings.splice_settings.reencode,
      settings.splice_settings.verify, settings.add_rationales, settings.keep_metadata,
      settings.splice_settings.encoder_description);
  hash_input += std::format(
      "{} {} {} {} {}", video->file_signature, format_frame_rate(get_timecode_rate(*this)),
      cut_list.is_timeline, cut_list.is_prediction,
      cut_list.start_timecode ? serialize_time_spec(*cut_list.start_timecode) : "");
  for (const Cut& cut : cut_list.cuts) {
    hash_input += std::format(
        "\n{} {} {} {} {}", serialize_time_spec(cut.start), serialize_time_spec(cut.end),
        cut.start_timecode ? serialize_time_spec(*cut.start_timecode) : "",
        compute_digest(cut.rationale, 16),
        cut.source_path.empty()
            ? ""
            : get_file_signature(resolve_source_path(cut_list, cut, video->path)));
  }
  return compute_digest(hash_input, 32);
}

Json RenderTask::make_success_record(const RenderResult& result) const {
  return make_completed_record(
      *this, Json::make_object(
                 {{"frames", Json::make_count(result.plan_summary.frame_count)},
                  {"copied_share", Json::make_number(result.plan_summary.get_copied_ratio())},
                  {"duration", Json::make_number(to_seconds(result.plan_summary.duration))},
                  {"bytes", Json::make_count(result.output_bytes)},
                  {"warnings", Json::make_string_array(result.warnings)}}));
}

Json RenderTask::make_failure_record(const std::string& failure_message) const {
  return make_record(*this, Json::make_object({{"status", Json::make_string("failed")},
                                               {"output", Json::make_null()},
                                               {"frames", Json::make_null()},
                                               {"copied_share", Json::make_null()},
                                               {"error", Json::make_string(failure_message)}}));
}

std::optional<Json> RenderTask::find_cached_record(
    const Manifest::Records& output_records, const std::filesystem::path& output_directory) const {
  const auto entry = output_records.find(file_name);
  if (entry == output_records.end() || entry->second.get_identifier("fingerprint") != fingerprint ||
      entry->second.get_identifier("bytes") !=
          std::to_string(get_file_size(output_directory / file_name))) {
    return {};
  }
  return make_completed_record(*this, entry->second);
}

}  // namespace medit
