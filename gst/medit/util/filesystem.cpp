#include "medit/util/filesystem.h"

#include <sys/stat.h>

#include <algorithm>
#include <format>
#include <set>

#include "medit/util/error.h"

namespace medit {

namespace fs = std::filesystem;

std::vector<fs::path> list_files_recursively(const fs::path& directory) {
  std::error_code error;
  if (const fs::directory_iterator access_probe{directory, error}; error)
    throw Error{ErrorCode::read_failed, "{}: cannot be read: {}", directory.native(),
                error.message()};

  std::vector<fs::path> file_paths;
  // Symbolic links can form a cycle.
  std::set<fs::path> visited_directories{fs::canonical(directory, error)};
  const auto directory_options = fs::directory_options::follow_directory_symlink |
                                 fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry{directory, directory_options}; entry != end(entry);
       ++entry) {
    const bool is_hidden = entry->path().filename().native().starts_with('.');
    if (!entry->is_directory(error)) {
      if (!is_hidden) file_paths.push_back(entry->path());
    } else if (is_hidden || !visited_directories.insert(fs::canonical(*entry, error)).second) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(file_paths);
  return file_paths;
}

void create_output_directory(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error)
    throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", directory.native(),
                error.message()};
}

std::string get_file_signature(const fs::path& path) {
  struct stat file_status{};
  if (stat(path.c_str(), &file_status) != 0) return "";
  return std::format("{}@{}.{:09}", file_status.st_size, file_status.st_mtim.tv_sec,
                     file_status.st_mtim.tv_nsec);
}

}  // namespace medit
