#include "medit/util/atomic_file.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#include <cerrno>
#include <fstream>

#include "medit/util/error.h"

namespace medit {

namespace fs = std::filesystem;

void check_destination_path(const std::string& destination_path,
                            const std::vector<std::string>& input_paths) {
  std::error_code ignored_error;
  for (const std::string& input_path : input_paths) {
    if (!fs::equivalent(destination_path, input_path, ignored_error)) continue;
    throw Error{ErrorCode::write_failed, "{}: the output would overwrite the input file {}",
                destination_path, input_path};
  }
  const fs::file_status destination_status = fs::status(destination_path, ignored_error);
  if (exists(destination_status) && !is_regular_file(destination_status)) {
    throw Error{ErrorCode::write_failed, "{}: cannot be written: not a regular file",
                destination_path};
  }
}

AtomicFile::AtomicFile(const std::string& destination_path,
                       const std::vector<std::string>& input_paths,
                       const std::string& temporary_file_prefix)
    : destination_path_{destination_path} {
  check_destination_path(destination_path, input_paths);
  std::error_code error;
  // If `destination_path` is a symbolic link, its target is replaced.
  resolved_destination_path_ = fs::weakly_canonical(fs::absolute(destination_path), error);
  if (error)
    throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", destination_path_,
                error.message()};
  temporary_path_ =
      resolved_destination_path_.parent_path() / (temporary_file_prefix + "XXXXXX.part");
  const int file_descriptor = g_mkstemp_full(temporary_path_.data(), O_WRONLY | O_CLOEXEC, 0666);
  if (file_descriptor < 0) {
    throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", destination_path_,
                g_strerror(errno)};
  }
  g_close(file_descriptor, nullptr);
}

AtomicFile::~AtomicFile() {
  g_unlink(temporary_path_.c_str());
  g_unlink(get_scratch_path().c_str());
}

std::string AtomicFile::probe_write_error() const {
  const std::string test_block(1 << 16, '\0');
  for (const std::string& path : {temporary_path_, get_scratch_path()}) {
    std::ofstream file{path, std::ios::binary | std::ios::app};
    if (!(file << test_block << std::flush)) return g_strerror(errno);
  }
  return "";
}

void AtomicFile::write_content(std::string_view content) {
  std::ofstream file{temporary_path_, std::ios::binary};
  if (!(file << content << std::flush))
    throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", destination_path_,
                g_strerror(errno)};
}

void AtomicFile::commit_file() {
  std::error_code error;
  // Preserves the permissions of the file that is replaced.
  if (const fs::file_status previous_status = fs::status(resolved_destination_path_, error);
      exists(previous_status)) {
    fs::permissions(temporary_path_, previous_status.permissions(), error);
  }
  fs::rename(temporary_path_, resolved_destination_path_, error);
  if (error)
    throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", destination_path_,
                error.message()};
}

void write_file_atomically(const std::string& destination_path, std::string_view content,
                           const std::vector<std::string>& input_paths) {
  AtomicFile file{destination_path, input_paths};
  file.write_content(content);
  file.commit_file();
}

}  // namespace medit
