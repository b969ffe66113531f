#include "medit/dataset/video_finder.h"

#include <format>

#include "medit/util/error.h"
#include "medit/util/filesystem.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Maps each candidate ID to the files that have it.
using VideoIndex = std::multimap<std::string, std::filesystem::path>;

/// Returns whether `path` has the extension of a video format. This excludes the subtitle,
/// thumbnail and audio files that often have the same stem as a downloaded video.
bool has_video_extension(const std::filesystem::path& path) {
  return !regex_search_icase(
              R"(\.(mp4|m4v|mov|qt|3gp|3g2|mkv|webm|ts|m2ts|mts|m2t|mpe?g|m2v|vob|avi|divx|flv|)"
              R"(f4v|wmv|asf|og[gvm]|mxf|dv|rm(vb)?|y4m|ivf|nut|h?26[45]|hevc)$)",
              path.native())
              .empty();
}

/// Returns the video IDs that the file name of `path` can represent, in order of descending length.
std::vector<std::string> get_candidate_ids(const std::filesystem::path& path) {
  std::vector<std::string> candidate_ids{path.filename(), path.stem()};
  const auto match_groups = regex_search_icase(R"(\[([^][]+)\]$)", path.stem().native());
  if (!match_groups.empty()) candidate_ids.push_back(match_groups[1]);
  return candidate_ids;
}

VideoIndex build_video_index(const std::string& directory) {
  VideoIndex video_index;
  for (const std::filesystem::path& path : list_files_recursively(directory)) {
    if (!has_video_extension(path)) continue;
    for (const std::string& video_id : get_candidate_ids(path)) video_index.emplace(video_id, path);
  }
  return video_index;
}

VideoFiles resolve_video_ids(const std::set<std::string>& video_ids, const VideoIndex& video_index,
                             const std::string& directory) {
  std::map<std::string, std::filesystem::path> paths_by_lowercase_id;
  for (const auto& [video_id, path] : video_index)
    paths_by_lowercase_id.emplace(to_lowercase(video_id), path);

  VideoFiles videos;
  for (const std::string& video_id : video_ids) {
    VideoFile& video = videos[video_id];
    const auto [first_match, matches_end] = video_index.equal_range(video_id);
    if (first_match == matches_end) {
      video.error_message =
          std::format("{}: no video has the id {}", directory, quote_text(video_id));
      if (const auto entry = paths_by_lowercase_id.find(to_lowercase(video_id));
          entry != paths_by_lowercase_id.end())
        video.error_message +=
            std::format("; the name of {} differs only in case", entry->second.native());
      continue;
    }
    video.path = first_match->second;
    video.file_signature = get_file_signature(video.path);
    for (auto match = std::next(first_match); match != matches_end; ++match) {
      std::error_code ignored_error;
      if (std::filesystem::equivalent(video.path, match->second, ignored_error)) continue;
      video.error_message =
          std::format("ambiguous video id {}: it matches both {} and {}; remove or rename one file",
                      quote_text(video_id), video.path, match->second.native());
    }
  }
  return videos;
}

}  // namespace

std::optional<VideoInfo> VideoFile::get_video_info() const {
  if (!frame_rate) return {};
  return VideoInfo{*frame_rate, start_timecode,
                   [video_duration = duration] { return video_duration; }};
}

void VideoFile::throw_if_error() const {
  if (!error_message.empty()) throw Error{ErrorCode::read_failed, "{}", error_message};
}

VideoListing list_videos(const std::string& directory, const std::set<std::string>& excluded_ids) {
  const VideoIndex video_index = build_video_index(directory);
  // Exclusion ignores case and extension, because a missed match would leak a test video
  // into the training data.
  std::set<std::string> excluded_stems;
  for (const std::string& video_id : excluded_ids)
    excluded_stems.insert(to_lowercase(has_video_extension(video_id)
                                           ? std::filesystem::path{video_id}.stem().native()
                                           : video_id));
  std::set<std::filesystem::path> excluded_paths;
  for (const auto& [video_id, path] : video_index) {
    if (excluded_stems.contains(to_lowercase(video_id))) excluded_paths.insert(path);
  }
  std::set<std::string> video_ids;
  for (const auto& [video_id, path] : video_index) {
    if (excluded_paths.contains(path)) continue;
    // Brackets can also hold a tag that many files share, such as [1080p].
    const std::string shortest_id = get_candidate_ids(path).back();
    video_ids.insert(video_index.count(shortest_id) == 1 ? shortest_id : path.stem().native());
  }
  return {resolve_video_ids(video_ids, video_index, directory), excluded_paths.size()};
}

VideoFiles find_videos(const std::string& directory, const std::set<std::string>& video_ids) {
  return resolve_video_ids(video_ids, build_video_index(directory), directory);
}

VideoInfoLookup make_video_info_lookup(const VideoFiles& videos) {
  return [&videos](const std::string& video_id) {
    return videos.contains(video_id) ? videos.at(video_id).get_video_info() : std::nullopt;
  };
}

}  // namespace medit
