#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace medit {

/// An output file that is written to a hidden temporary file in the directory of its destination,
/// and renamed by commit_file(). The destination never holds partial content.
class AtomicFile {
 public:
  /// Creates the temporary file, whose name starts with `temporary_file_prefix`. Throws if
  /// `destination_path` is not writable, or is the same file as one of `input_paths`, including
  /// through a link.
  AtomicFile(const std::string& destination_path, const std::vector<std::string>& input_paths,
             const std::string& temporary_file_prefix = ".medit-");
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const std::string& get_temporary_path() const { return temporary_path_; }
  /// Returns a second temporary path on the same file system, for a muxer's scratch data. The
  /// destructor removes that file.
  [[nodiscard]] std::string get_scratch_path() const { return temporary_path_ + ".scratch"; }
  /// Appends a test block to both temporary files and returns the errno text of the first failure,
  /// or an empty string. Call it after a failed write: muxers do not report errno.
  [[nodiscard]] std::string probe_write_error() const;

  /// Replaces the content of the temporary file with `content`.
  void write_content(std::string_view content);
  /// Renames the temporary file to the destination.
  void commit_file();

 private:
  std::string destination_path_;
  std::filesystem::path resolved_destination_path_;
  std::string temporary_path_;
};

/// Writes `content` to `destination_path` through an AtomicFile.
void write_file_atomically(const std::string& destination_path, std::string_view content,
                           const std::vector<std::string>& input_paths = {});

/// Throws if `destination_path` is the same file as one of `input_paths`, or exists and is not a
/// regular file. Creates no file.
void check_destination_path(const std::string& destination_path,
                            const std::vector<std::string>& input_paths);

}  // namespace medit
