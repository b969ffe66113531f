#pragma once

#include "medit/timeline/time_resolver.h"

namespace medit {

/// One edit in a data set: an annotator's reference or a model's prediction.
struct Row {
  std::size_t index = 0;  ///< The zero-based index in Dataset::rows.
  std::string video_id;
  std::string message;
  std::string annotator;  ///< The "annotator_index" column.
  std::string model_name;
  std::string file_path;  ///< The path of the file that contains the row.
  /// `file_path` relative to the data set's directory. It is empty unless the row is an entire
  /// file in that directory.
  std::string relative_path;
  /// The row's original JSON object. It is empty for a timeline file or a bare array of cuts.
  Json columns = Json::make_object({});

  CutList cut_list;           ///< The row's cuts. `cut_list.name` is the row's location.
  std::string error_message;  ///< The read error, prefixed with the row's location, or empty.
  /// The description of how the timecode rate was resolved. Empty if the row has no timecodes.
  std::string rate_evidence;

  [[nodiscard]] const std::string& get_location() const { return cut_list.path; }
};

struct Dataset {
  std::string name;
  std::vector<Row> rows;  ///< The rows in file order. There is at least one.
};

/// Returns a comparison key for `message` that ignores case, whitespace, quotes, dashes and a
/// trailing period.
[[nodiscard]] std::string make_message_key(const std::string& message);

/// A (video, message) pair and the rows that contain an edit for it.
struct DatasetCase {
  std::string video_id, message;
  std::vector<const Row*> rows;

  /// Returns the quoted video ID and message, for diagnostics.
  [[nodiscard]] std::string get_display_name() const;
};

/// Groups `rows` into cases, ordered by video ID and then by first occurrence. Rows with an empty
/// `video_id` are skipped.
[[nodiscard]] std::vector<DatasetCase> group_rows_by_case(const std::vector<const Row*>& rows);

/// Returns the metadata of the video `video_id`, or nullopt if that video is unavailable.
using VideoInfoLookup = std::function<std::optional<VideoInfo>(const std::string& video_id)>;

/// Reads `path`: JSON Lines, a JSON array, Parquet, or a directory of such files and of single cut
/// lists. An invalid row has Row::error_message set and does not affect the other rows.
[[nodiscard]] Dataset read_dataset(const std::string& path, const CutListOptions& options = {});

}  // namespace medit
