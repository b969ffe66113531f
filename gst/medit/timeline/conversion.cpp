#include "medit/timeline/conversion.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

struct OutputFormat {
  std::string_view extension;
  std::string (*serialize_cuts)(const ResolvedCutList&);
  bool is_frame_based = false;
  bool can_store_invalid_cuts = false;
};

constexpr std::array kOutputFormats{
    OutputFormat{.extension = ".json",
                 .serialize_cuts = serialize_json_cuts,
                 .can_store_invalid_cuts = true},
    OutputFormat{".otio", serialize_otio_cuts, true},
    OutputFormat{".edl", serialize_edl_cuts, true},
    OutputFormat{".csv", serialize_csv_cuts},
};

const OutputFormat* find_output_format(const std::string& path) {
  const auto* format = std::ranges::find(
      kOutputFormats, to_lowercase(fs::path{path}.extension().string()), &OutputFormat::extension);
  return format == kOutputFormats.end() ? nullptr : format;
}

/// Returns a relative `path` rebased onto the directory of `output_path`. An empty or absolute
/// `path` is returned unchanged.
std::string make_relative_path(const std::string& output_path, const fs::path& path) {
  if (path.empty() || path.is_absolute()) return path;
  std::error_code error;
  const fs::path relative_path =
      fs::proximate(fs::absolute(path), fs::absolute(output_path).parent_path(), error);
  return error ? fs::absolute(path) : relative_path;
}

/// Rounds both ends of `range` to the nearest frame boundary at `rate`, with ties to the earlier
/// frame, as rendering does.
TimeRange snap_to_frame_grid(TimeRange range, FrameRate rate) {
  const auto snap_time = [&](Time time) {
    return rate.convert_frames_to_time(rate.convert_time_to_frames(time - 10ns));
  };
  return {snap_time(range.start), snap_time(range.end)};
}

ResolvedCutList::Entry resolve_entry(const Cut& cut, TimeResolver& resolver,
                                     const OutputFormat& format,
                                     ResolvedCutList& resolved_cut_list) {
  ResolvedCutList::Entry entry{&cut, resolver.resolve_range(cut), resolver.get_start_timecode(cut)};
  if (!resolved_cut_list.cut_list.is_prediction || !format.can_store_invalid_cuts)
    validate_range(entry.range, entry.start_timecode);
  if (!resolved_cut_list.frame_rate) resolved_cut_list.frame_rate = resolver.get_timecode_rate(cut);
  if (const auto& video_info = resolver.get_video_info(cut)) {
    entry.media_duration = video_info->get_duration();
    if (!entry.start_timecode.is_known) entry.start_timecode = video_info->start_timecode;
    if (entry.range.end >= kMaxTime / 2)
      entry.range.end = std::max(entry.range.start, *entry.media_duration);
  }
  if (!format.is_frame_based) return entry;
  if (!resolved_cut_list.frame_rate)
    throw Error{
        ErrorCode::invalid_argument,
        "the {} format requires a frame rate; specify the timecode rate or the source video",
        format.extension};
  if (entry.range.end >= kMaxTime / 2)
    throw Error{ErrorCode::invalid_cut_list,
                "an open end time requires the source duration; specify the source video"};
  entry.range = snap_to_frame_grid(entry.range, *resolved_cut_list.frame_rate);
  return entry;
}

}  // namespace

std::string format_cut_list_extensions() {
  std::string extensions;
  for (const OutputFormat& format : kOutputFormats)
    extensions.append(extensions.empty() ? "" : ", ").append(format.extension);
  return extensions;
}

bool has_cut_list_extension(const std::string& path) { return find_output_format(path) != nullptr; }

ConversionResult convert_cut_list(const CutList& cut_list, const std::string& output_path,
                                  const std::string& video_path,
                                  const TimeResolver::VideoInfoProvider& video_info_provider) {
  const OutputFormat* format = find_output_format(output_path);
  if (!format)
    throw Error{ErrorCode::unsupported_format, "{}: unsupported file extension; expected one of {}",
                output_path, format_cut_list_extensions()};
  const auto message_member =
      cut_list.extra_fields ? cut_list.extra_fields->find("message") : std::nullopt;
  ResolvedCutList resolved_cut_list{
      .cut_list = cut_list,
      .title = message_member && message_member->has_type(Json::Type::string)
                   ? message_member->get_string()
                   : fs::path{cut_list.path}.stem().string(),
      .frame_rate = cut_list.timecode_rate};
  ConversionResult result{.warnings = cut_list.warnings};
  TimeResolver resolver{cut_list, video_info_provider};
  for (const Cut& cut : cut_list.cuts) {
    try {
      auto entry = with_error_context(cut_list.format_location(cut.number), [&] {
        return resolve_entry(cut, resolver, *format, resolved_cut_list);
      });
      if (format->is_frame_based && entry.range.get_duration() == 0s) {
        result.warnings.push_back(std::format(
            "{}: range contains no frame at {} fps; skipped", cut_list.format_location(cut.number),
            format_frame_rate(resolved_cut_list.require_frame_rate())));
        continue;
      }
      entry.source_path = make_relative_path(output_path, cut.source_path);
      entry.media_path =
          cut.source_path.empty() ? make_relative_path(output_path, video_path) : entry.source_path;
      resolved_cut_list.entries.push_back(std::move(entry));
    } catch (const Error& error) {
      if (!cut_list.is_prediction || format->can_store_invalid_cuts ||
          error.code != ErrorCode::invalid_cut_list)
        throw;
      result.warnings.push_back(std::format("{}; skipped", error.what()));
    }
  }
  if (resolved_cut_list.entries.empty() && !format->can_store_invalid_cuts)
    throw Error{ErrorCode::invalid_cut_list, "{}: no valid cuts to write", cut_list.path};
  result.cut_count = resolved_cut_list.entries.size();
  result.text = format->serialize_cuts(resolved_cut_list);
  return result;
}

}  // namespace medit
