#include "medit/sampling/frame_directory_writer.h"

#include <glib.h>

#include <cerrno>
#include <format>
#include <fstream>

#include "medit/util/error.h"
#include "medit/util/filesystem.h"
#include "medit/util/records/journal.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFrameManifestFileName = "frames.jsonl";

std::string format_frame_file_name(std::size_t frame_index) {
  return std::format("frame-{:06}.jpg", frame_index);
}

}  // namespace

FrameDirectoryWriter::FrameDirectoryWriter(fs::path output_directory)
    : output_directory_{std::move(output_directory)} {
  create_output_directory(output_directory_);
  std::string path_template = output_directory_ / ".medit-XXXXXX";
  if (!g_mkdtemp(path_template.data())) {
    throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", output_directory_.native(),
                g_strerror(errno)};
  }
  staging_directory_ = path_template;
}

FrameDirectoryWriter::~FrameDirectoryWriter() {
  std::error_code ignored_error;
  fs::remove_all(staging_directory_, ignored_error);
}

void FrameDirectoryWriter::write_staged_file(const std::string& file_name,
                                             std::string_view content) const {
  if (std::ofstream{staging_directory_ / file_name, std::ios::binary} << content << std::flush)
    return;
  throw Error{ErrorCode::write_failed, "{}: cannot be written: {}",
              (output_directory_ / file_name).native(), g_strerror(errno)};
}

fs::path FrameDirectoryWriter::add_frame(const JpegFrame& frame) {
  const std::string file_name = format_frame_file_name(frame_count_++);
  write_staged_file(file_name, *frame.jpeg_data);
  manifest_text_ += to_json_lines(
      {Json::make_object({{"file", Json::make_string(file_name)},
                          {"time", Json::make_number(to_seconds(frame.display_range.start))}})});
  return output_directory_ / file_name;
}

void FrameDirectoryWriter::commit_frames() {
  write_staged_file(kFrameManifestFileName, manifest_text_);
  const fs::path manifest_path = output_directory_ / kFrameManifestFileName;
  const std::size_t previous_frame_count = read_journal(manifest_path).size();
  fs::remove(manifest_path);
  for (std::size_t frame_index = frame_count_; frame_index < previous_frame_count; ++frame_index)
    fs::remove(output_directory_ / format_frame_file_name(frame_index));
  for (std::size_t frame_index = 0; frame_index < frame_count_; ++frame_index) {
    const std::string file_name = format_frame_file_name(frame_index);
    fs::rename(staging_directory_ / file_name, output_directory_ / file_name);
  }
  fs::rename(staging_directory_ / kFrameManifestFileName, manifest_path);
}

}  // namespace medit
