#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "medit/util/atomic_file.h"

namespace medit {

/// An exclusive write lock for one file, across all threads, processes and hosts that share its
/// directory. It uses flock() on a hidden lock file, so the kernel releases it when the process
/// exits or is killed.
class FileLock {
 public:
  /// Acquires the lock for `path`, or returns null if it is already held.
  [[nodiscard]] static std::unique_ptr<FileLock> try_acquire_lock(
      const std::filesystem::path& path);
  /// Blocks until the lock for `path` is acquired. Throws Cancelled if `stop_token` is triggered.
  [[nodiscard]] static std::unique_ptr<FileLock> acquire_lock(
      const std::filesystem::path& path, const std::stop_token& stop_token = {});
  /// Removes the lock files and temporary files that killed processes left in `directory`.
  static void remove_stale_files(const std::filesystem::path& directory);

  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// Returns the `temporary_file_prefix` for an AtomicFile in the same directory, by which
  /// remove_stale_files() associates the temporary file with this lock.
  [[nodiscard]] std::string get_temporary_file_prefix() const {
    return lock_path_.stem().native() + ".";
  }
  /// Atomically replaces the file at `path` with `content`.
  void write_file(const std::filesystem::path& path, std::string_view content) const;

 private:
  FileLock(std::filesystem::path lock_path, int file_descriptor)
      : lock_path_{std::move(lock_path)}, file_descriptor_{file_descriptor} {}
  static std::unique_ptr<FileLock> try_lock_file(const std::filesystem::path& lock_path);

  std::filesystem::path lock_path_;
  int file_descriptor_;
};

}  // namespace medit
