#include "medit/util/file_lock.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <format>

#include "medit/util/strings.h"
#include "medit/util/threads.h"

namespace medit {

namespace fs = std::filesystem;

std::unique_ptr<FileLock> FileLock::try_lock_file(const fs::path& lock_path) {
  for (;;) {
    const int file_descriptor =
        open(lock_path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file_descriptor < 0) {
      throw Error{ErrorCode::write_failed, "{}: cannot be written: {}",
                  lock_path.parent_path().native(), g_strerror(errno)};
    }
    const int lock_errno = flock(file_descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    // The previous owner unlinks the lock file on release, so retry if `file_descriptor` refers to
    // an inode that is no longer at `lock_path`.
    struct stat descriptor_status{};
    struct stat path_status{};
    if (lock_errno == 0 && fstat(file_descriptor, &descriptor_status) == 0 &&
        stat(lock_path.c_str(), &path_status) == 0 &&
        descriptor_status.st_ino == path_status.st_ino) {
      return std::unique_ptr<FileLock>{new FileLock{lock_path, file_descriptor}};
    }
    close(file_descriptor);
    if (lock_errno == EWOULDBLOCK) return {};
    if (lock_errno != 0 && lock_errno != ESTALE) {
      throw Error{ErrorCode::write_failed,
                  "{}: flock() failed; the file system must support file locks: {}",
                  lock_path.parent_path().native(), g_strerror(lock_errno)};
    }
  }
}

std::unique_ptr<FileLock> FileLock::try_acquire_lock(const fs::path& path) {
  return try_lock_file(fs::absolute(path).parent_path() /
                       std::format(".medit-{}.lock", compute_digest(path.filename().native(), 16)));
}

std::unique_ptr<FileLock> FileLock::acquire_lock(const fs::path& path,
                                                 const std::stop_token& stop_token) {
  for (Time retry_delay = 1ms;; retry_delay = std::min<Time>(2 * retry_delay, 100ms)) {
    if (auto lock = try_acquire_lock(path)) return lock;
    wait_for_delay_or_cancel(retry_delay, stop_token);
  }
}

void FileLock::remove_stale_files(const fs::path& directory) {
  for (const fs::path& entry_path : fs::directory_iterator{directory}) {
    const auto match_groups =
        regex_search_icase(R"(^(\.medit-[0-9a-f]{16})\.)", entry_path.filename().native());
    if (match_groups.empty()) continue;
    const fs::path lock_path = directory / (match_groups[1] + ".lock");
    const auto lock = try_lock_file(lock_path);
    if (lock && entry_path != lock_path) unlink(entry_path.c_str());
  }
}

FileLock::~FileLock() {
  unlink(lock_path_.c_str());
  close(file_descriptor_);
}

void FileLock::write_file(const fs::path& path, std::string_view content) const {
  AtomicFile file{path, {}, get_temporary_file_prefix()};
  file.write_content(content);
  file.commit_file();
}

}  // namespace medit
