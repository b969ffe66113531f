#pragma once

#include <filesystem>
#include <vector>

namespace medit {

/// Returns every file in `directory` and its subdirectories, sorted by path. Follows symbolic
/// links, and skips hidden files and directories.
[[nodiscard]] std::vector<std::filesystem::path> list_files_recursively(
    const std::filesystem::path& directory);

/// Creates `directory` and any missing parent directories.
void create_output_directory(const std::filesystem::path& directory);

/// Returns the size and modification time of `path` as one string, for change detection, or an
/// empty string if the file does not exist.
[[nodiscard]] std::string get_file_signature(const std::filesystem::path& path);

/// Returns the size of the file at `path` in bytes, or 0 if it does not exist.
[[nodiscard]] inline std::uintmax_t get_file_size(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size_bytes = std::filesystem::file_size(path, error);
  return error ? 0 : size_bytes;
}

}  // namespace medit
