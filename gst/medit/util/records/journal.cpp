#include "medit/util/records/journal.h"

#include <glib.h>

#include <cerrno>
#include <format>
#include <fstream>

#include "medit/util/error.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {

namespace fs = std::filesystem;

std::vector<Json> read_journal(const fs::path& path, std::string_view required_substring) {
  std::vector<Json> records;
  std::ifstream file{path};
  if (!file && errno != ENOENT)
    throw Error{ErrorCode::read_failed, "{}: cannot be read: {}", path.native(), g_strerror(errno)};
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    if (!line.starts_with('{') || !line.contains(required_substring)) continue;
    try {
      records.push_back(Json::parse(line));
    } catch (const Error&) {
      continue;
    }
    with_error_context(path.native(), [&] { check_format_version(records.back()); });
  }
  return records;
}

void append_to_journal(const fs::path& path, const Json& record) {
  std::error_code ignored_error;
  const std::uintmax_t original_size_bytes =
      fs::exists(path, ignored_error) ? fs::file_size(path) : 0;
  const bool has_partial_line =
      original_size_bytes > 0 && std::ifstream{path}.seekg(-1, std::ios::end).get() != '\n';
  std::ofstream file{path, std::ios::app};
  file << std::format("{}{}\n", has_partial_line ? "\n" : "", record.serialize());
  file.close();
  if (file) return;
  const int write_errno = errno;
  fs::resize_file(path, original_size_bytes, ignored_error);
  throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", path.native(),
              g_strerror(write_errno)};
}

std::string to_json_lines(const std::vector<Json>& records) {
  std::string text;
  for (const Json& record : records) text += record.serialize() + "\n";
  return text;
}

}  // namespace medit
