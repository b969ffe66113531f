#pragma once

#include <filesystem>
#include <vector>

#include "medit/util/json/json.h"

/// A journal is an append-only JSON Lines file with one record per completed task. Writers must
/// hold its FileLock.
namespace medit {

/// Returns the objects on the lines of `path` that contain `required_substring`. Skips lines that
/// do not parse, such as one truncated by a crash. Returns an empty vector if the file does not
/// exist.
[[nodiscard]] std::vector<Json> read_journal(const std::filesystem::path& path,
                                             std::string_view required_substring = "");

/// Appends `record` as one line. On failure, truncates the file to its previous size and throws.
void append_to_journal(const std::filesystem::path& path, const Json& record);

[[nodiscard]] std::string to_json_lines(const std::vector<Json>& records);

}  // namespace medit
