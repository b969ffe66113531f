#include "medit/util/records/record_reader.h"

#include <algorithm>
#include <format>

#include "medit/util/error.h"
#include "medit/util/records/csv.h"
#include "medit/util/records/parquet.h"
#include "medit/util/strings.h"
#include "medit/util/text_file.h"

namespace medit {
namespace {

/// The unparsed text of one record, and the line on which it starts.
struct RecordText {
  std::string_view text;
  std::size_t line_number = 0;
};

/// Removes a leading byte order mark from `line`. Concatenated files can have one on any line.
std::string_view strip_byte_order_mark(std::string_view line) {
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool is_blank_or_comment(std::string_view line) {
  line = trim_whitespace(line);
  return line.empty() || line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

void check_record_count(std::size_t record_count, const std::string& path) {
  if (record_count <= kMaxRecordCount) return;
  throw Error{ErrorCode::invalid_data, "{}: row count exceeds the limit of {} rows", path,
              kMaxRecordCount};
}

/// Splits `text` into one record per line, or one per object if the objects are pretty-printed over
/// several lines, as jq prints them.
std::vector<RecordText> split_records(std::string_view text, const std::string& path) {
  std::vector<RecordText> record_texts;
  bool is_multiline = false;
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = strip_byte_order_mark(consume_line(text));
    if (is_blank_or_comment(line)) continue;
    if (record_texts.empty()) is_multiline = trim_whitespace(line) == "{";
    if (is_multiline && !record_texts.empty() && !line.starts_with('{')) {
      record_texts.back().text = {record_texts.back().text.begin(), line.end()};
    } else {
      record_texts.push_back({line, line_number});
      check_record_count(record_texts.size(), path);
    }
  }
  return record_texts;
}

Record parse_record(const RecordText& record_text, const std::string& path,
                    Json::NulPolicy nul_policy = Json::NulPolicy::reject) {
  Record record{.location = std::format("{}: line {}", path, record_text.line_number)};
  std::string_view text = trim_whitespace(record_text.text);
  if (text.ends_with(',')) text.remove_suffix(1);
  try {
    record.value = Json::parse(text, nul_policy);
  } catch (const Error& error) {
    record.error_message = std::format("{}: {}", record.location,
                                       regex_replace_icase(error.what(), R"(^line \d+: )", ""));
  }
  return record;
}

/// Returns one record per item if `document` is an array of rows, and otherwise one record for the
/// document. An array of pairs, or of objects with a "start", is a single cut list.
std::vector<Record> extract_records(const Json& document, const std::string& path) {
  const auto is_row = [](const Json& item) {
    return item.has_type(Json::Type::object) && (item.find("segments") || !item.find("start"));
  };
  if (!document.has_type(Json::Type::array)) return {{path, document}};
  const std::vector<Json> items = document.get_elements();
  check_record_count(items.size(), path);
  if (!items.empty() && std::ranges::none_of(items, is_row)) return {{path, document}};
  std::vector<Record> records;
  records.reserve(items.size());
  for (const Json& item : items)
    records.push_back({std::format("{}: row {}", path, records.size()), item});
  return records;
}

Json to_json_object(const CsvRow& row, const std::vector<std::string>& column_names) {
  if (row.cells.size() > column_names.size()) {
    throw Error{ErrorCode::invalid_data, "line {}: row has {} cells, expected at most {}",
                row.line_number, row.cells.size(), column_names.size()};
  }
  Json::Members members;
  for (std::size_t column_index = 0; column_index < row.cells.size(); ++column_index) {
    if (!row.cells[column_index].empty())
      members.emplace_back(column_names[column_index],
                           Json::make_string(from_csv_cell(row.cells[column_index])));
  }
  return Json::from_members(std::move(members));
}

/// Reads rows until one contains `key_column_name`, and returns its cells as normalized column
/// names. Returns an empty vector if there is no such row.
std::vector<std::string> find_csv_header(CsvReader& reader, std::string_view key_column_name) {
  for (auto row = reader.try_read_row(); row && !row->cells.empty(); row = reader.try_read_row()) {
    for (std::string& cell : row->cells)
      cell = to_lowercase(regex_replace_icase(cell, "[ -]+", "_"));
    if (std::ranges::contains(row->cells, key_column_name)) return row->cells;
  }
  return {};
}

}  // namespace

std::vector<Record> parse_records(std::string_view text, const std::string& path) {
  std::string document_error;
  try {
    return extract_records(with_error_context(path, [&] { return Json::parse(text); }), path);
  } catch (const Error& error) {
    document_error = error.what();
  }
  std::vector<Record> records;
  const std::vector<RecordText> record_texts = split_records(text, path);
  // A malformed multi-line array is one document error, not a sequence of records.
  const bool is_array = !record_texts.empty() &&
                        trim_whitespace(record_texts[0].text).starts_with('[') &&
                        !trim_whitespace(record_texts[0].text).ends_with(']');
  for (const RecordText& record_text : record_texts) {
    if (!is_array) records.push_back(parse_record(record_text, path));
  }
  const auto is_valid_record = [](const Record& record) { return record.error_message.empty(); };
  if (!record_texts.empty() && std::ranges::none_of(records, is_valid_record))
    throw Error{ErrorCode::invalid_data, "{}", document_error};
  return records;
}

std::optional<Record> parse_record_line(std::string_view line, const std::string& path,
                                        std::size_t line_number) {
  line = strip_byte_order_mark(line);
  if (is_blank_or_comment(line)) return {};
  return parse_record({line, line_number}, path, Json::NulPolicy::allow);
}

std::vector<Record> parse_csv_records(std::string_view text, const std::string& path,
                                      std::string_view key_column_name) {
  return with_error_context(path, [&] {
    for (const char separator : kCsvSeparators) {
      CsvReader reader{text, separator};
      const std::vector<std::string> column_names = find_csv_header(reader, key_column_name);
      if (column_names.empty()) continue;
      std::vector<Record> records;
      for (CsvRow row; !(row = reader.read_row()).cells.empty();) {
        records.push_back(
            {std::format("{}: line {}", path, row.line_number), to_json_object(row, column_names)});
      }
      return records;
    }
    throw Error{ErrorCode::invalid_data, "expected JSON, or a CSV header with the column {}",
                key_column_name};
  });
}

void check_format_version(const Json& object) {
  const std::string version = object.get_identifier("format_version");
  if (version.empty() || version == std::to_string(kFormatVersion)) return;
  throw Error{ErrorCode::invalid_data, "unsupported \"format_version\" {}; expected {}", version,
              kFormatVersion};
}

std::vector<Record> read_records(const std::string& path) {
  const bool has_parquet_format = is_parquet_file(path);
  const std::string text = with_error_context(path, [&] {
    return (has_parquet_format ? read_parquet_as_json_lines : read_unvalidated_text_file)(
        path, kMaxRecordFileBytes);
  });
  std::vector<Record> records = parse_records(text, path);
  for (std::size_t row_index = 0; has_parquet_format && row_index < records.size(); ++row_index)
    records[row_index].location = std::format("{}: row {}", path, row_index);
  return records;
}

}  // namespace medit
