#include "medit/dataset/dataset.h"

#include <glib.h>

#include <algorithm>
#include <format>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/filesystem.h"
#include "medit/util/log.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

bool is_timeline_file(const fs::path& path) {
  return !regex_search_icase(R"(\.(otio|edl|csv|tsv)$)", path.native()).empty();
}

/// Returns whether `path` is a file of rows. Excludes the metadata files that `datasets`, `medit
/// batch` and `medit distill` write in the same directory.
bool is_row_file(const fs::path& path) {
  return is_timeline_file(path) ||
         (!regex_search_icase(R"(\.(json|jsonl|ndjson|parquet)$)", path.native()).empty() &&
          regex_search_icase(
              R"(^(dataset_(infos?|dict)\.json|(manifest|earlier|distill-\w+)\.jsonl)$)",
              path.filename().native())
              .empty());
}

void read_columns(const Json& row_json, Row& row) {
  row.columns = row_json;
  row.video_id = row_json.get_identifier("video_id");
  row.message = row_json.get_identifier("message");
  row.annotator = row_json.get_identifier("annotator_index");
  row.model_name = row_json.get_identifier("model");
  if (const std::string prediction_error =
          row.model_name.empty() ? "" : row_json.get_identifier("error");
      !prediction_error.empty())
    throw Error{ErrorCode::invalid_data, "the prediction failed: {}", prediction_error};
}

void read_row(const Record& record, const CutListOptions& options, Row& row) {
  if (!record.error_message.empty())
    throw Error{ErrorCode::invalid_data, "{}", record.error_message};
  with_error_context(record.location, [&] {
    if (record.value.has_type(Json::Type::object) && !is_otio_document(record.value))
      read_columns(record.value, row);
  });
  row.cut_list = parse_cut_list_document(record.value, record.location, options);
}

class DatasetReader {
 public:
  DatasetReader(const std::string& path, const CutListOptions& options)
      : options_{options}, dataset_{path} {}

  /// Adds the rows of the file `path`. `relative_path` is its path in the data set's directory.
  void add_file(const fs::path& path, const std::string& relative_path) {
    if (is_timeline_file(path)) {
      add_row(path, path, relative_path, [&](Row& row) {
        row.cut_list = parse_cut_list(read_cut_list_text(path), path, options_);
      });
      return;
    }
    for (const Record& record : read_records(path))
      add_row(record.location, path, relative_path,
              [&](Row& row) { read_row(record, options_, row); });
  }

  void add_directory(const fs::path& directory) {
    for (const fs::path& path : list_files_recursively(directory)) {
      if (!is_row_file(path)) {
        MEDIT_DEBUG(dataset, "skipping {}: not a file of rows", path.native());
        continue;
      }
      const std::string relative_path = path.lexically_relative(directory);
      try {
        add_file(path, relative_path);
      } catch (const Error& error) {
        if (error.code == ErrorCode::unsupported_format) throw;
        add_row(path, path, relative_path, [&](Row& row) { row.error_message = error.what(); });
      }
    }
  }

  Dataset finish_dataset() {
    if (dataset_.rows.empty())
      throw Error{ErrorCode::invalid_data, "{}: the data set has no rows", dataset_.name};
    MEDIT_INFO(dataset, "{}: read {}, {} invalid", dataset_.name,
               format_count(dataset_.rows.size(), "row"),
               std::ranges::count_if(dataset_.rows,
                                     [](const Row& row) { return !row.error_message.empty(); }));
    return std::move(dataset_);
  }

 private:
  void add_row(const std::string& location, const fs::path& path, const std::string& relative_path,
               const std::function<void(Row&)>& populate_row) {
    if (dataset_.rows.size() == kMaxRecordCount) {
      throw Error{ErrorCode::unsupported_format, "{}: the row count exceeds the limit of {} rows",
                  dataset_.name, kMaxRecordCount};
    }
    Row row{.index = dataset_.rows.size(), .file_path = path, .cut_list = {.path = location}};
    try {
      populate_row(row);
    } catch (const Error& error) {
      row.error_message = error.what();
    }
    const bool is_entire_file = location == path.native();
    if (is_entire_file) row.relative_path = relative_path;
    if (is_entire_file && row.video_id.empty()) row.video_id = path.stem();
    if (row.error_message.empty() && row.video_id.empty())
      row.error_message = location + ": \"video_id\" is missing";
    dataset_.rows.push_back(std::move(row));
  }

  const CutListOptions& options_;
  Dataset dataset_;
};

}  // namespace

std::string make_message_key(const std::string& message) {
  g_autofree gchar* normalized_text = g_utf8_normalize(message.c_str(), -1, G_NORMALIZE_NFKC);
  g_autofree gchar* casefolded_text = g_utf8_casefold(normalized_text, -1);
  std::string key;
  for (const gchar* cursor = casefolded_text; *cursor != '\0'; cursor = g_utf8_next_char(cursor)) {
    const gunichar character = g_utf8_get_char(cursor);
    const bool is_quote = g_utf8_strchr("'\"\u2018\u2019\u201C\u201D", -1, character) != nullptr;
    if (!is_quote && !g_unichar_isspace(character) &&
        g_unichar_type(character) != G_UNICODE_DASH_PUNCTUATION)
      key.append(cursor, g_utf8_next_char(cursor) - cursor);
  }
  if (key.ends_with('.')) key.pop_back();
  return key;
}

std::string DatasetCase::get_display_name() const {
  return std::format("video {}, message {}", quote_text(video_id), quote_text(message));
}

std::vector<DatasetCase> group_rows_by_case(const std::vector<const Row*>& rows) {
  std::vector<DatasetCase> cases;
  std::map<std::pair<std::string_view, std::string>, std::size_t> case_indices;
  for (const Row* row : rows) {
    if (row->video_id.empty()) continue;
    const auto [entry, is_new] =
        case_indices.try_emplace({row->video_id, make_message_key(row->message)}, cases.size());
    if (is_new) cases.push_back({row->video_id, row->message});
    cases[entry->second].rows.push_back(row);
  }
  std::ranges::stable_sort(cases, {}, &DatasetCase::video_id);
  return cases;
}

Dataset read_dataset(const std::string& path, const CutListOptions& options) {
  DatasetReader reader{path, options};
  std::error_code ignored_error;
  fs::is_directory(path, ignored_error) ? reader.add_directory(path) : reader.add_file(path, "");
  return reader.finish_dataset();
}

}  // namespace medit
