#pragma once

#include <filesystem>

#include "medit/plan/jpeg_frame.h"

namespace medit {

/// Writes frames as frame-000000.jpg, frame-000001.jpg and so on, with the manifest frames.jsonl.
/// The files are staged in a temporary directory. commit_frames() replaces any existing frames with
/// them; without commit_frames(), the destructor deletes them.
class FrameDirectoryWriter {
 public:
  explicit FrameDirectoryWriter(std::filesystem::path output_directory);
  FrameDirectoryWriter(const FrameDirectoryWriter&) = delete;
  FrameDirectoryWriter& operator=(const FrameDirectoryWriter&) = delete;
  ~FrameDirectoryWriter();

  /// Stages `frame`, and returns the path that its file will have after commit_frames().
  std::filesystem::path add_frame(const JpegFrame& frame);
  void commit_frames();

  [[nodiscard]] std::size_t get_frame_count() const { return frame_count_; }

 private:
  void write_staged_file(const std::string& file_name, std::string_view content) const;

  std::filesystem::path output_directory_, staging_directory_;
  std::size_t frame_count_ = 0;
  std::string manifest_text_;
};

}  // namespace medit
