#pragma once

#include <string>
#include <vector>

#include "medit/util/json/json.h"

namespace medit {

/// One JSON value of a multi-record file.
struct Record {
  /// The location, such as "rows.jsonl: line 7", or only the path if the file has one value.
  std::string location;
  Json value = Json::make_null();
  std::string error_message;  ///< The parse error, prefixed with the location; empty on success.
};

/// The "format_version" of every file that gst-medit writes and reads back.
inline constexpr int kFormatVersion = 1;
inline constexpr std::size_t kMaxRecordFileBytes = 256 << 20;
inline constexpr std::size_t kMaxRecordCount = 200'000;

/// Parses `text` as JSON Lines, an array of objects, or concatenated documents. A malformed line
/// yields a record with `error_message` set, and does not affect the other records.
[[nodiscard]] std::vector<Record> parse_records(std::string_view text, const std::string& path);

/// Parses one line of JSON Lines, whose strings may contain NUL characters. Returns nullopt if
/// `line` is blank or a comment.
[[nodiscard]] std::optional<Record> parse_record_line(std::string_view line,
                                                      const std::string& path,
                                                      std::size_t line_number);

/// Parses CSV rows into objects with string values. The header is the first row that has a column
/// named `key_column_name`. Column names are normalised to keys: "Video ID" becomes "video_id".
[[nodiscard]] std::vector<Record> parse_csv_records(std::string_view text, const std::string& path,
                                                    std::string_view key_column_name);

/// Throws if `object` has a "format_version" other than kFormatVersion.
void check_format_version(const Json& object);

/// Reads the file at `path`, which is Parquet or any format that parse_records() accepts.
[[nodiscard]] std::vector<Record> read_records(const std::string& path);

}  // namespace medit
