#pragma once

#include "medit/batch/manifest.h"
#include "medit/dataset/video_finder.h"
#include "medit/render/render.h"

namespace medit {

/// Describes the render of one row of a batch.
struct RenderTask {
  const Row* row = nullptr;
  const VideoFile* video = nullptr;
  std::string file_name;
  std::string fingerprint;  ///< The result of compute_fingerprint().
  /// The validation error of the row or its video; empty if there is none.
  std::string error_message;

  /// Returns a hash of every input that the output depends on. Manifests store it, so the hashed
  /// text must not change.
  [[nodiscard]] std::string compute_fingerprint(const RenderSettings& settings) const;

  [[nodiscard]] Json make_success_record(const RenderResult& result) const;
  [[nodiscard]] Json make_failure_record(const std::string& failure_message) const;
  /// Returns the task's record if `output_records` has one with the same fingerprint, and the file
  /// in `output_directory` still has the recorded size.
  [[nodiscard]] std::optional<Json> find_cached_record(
      const Manifest::Records& output_records, const std::filesystem::path& output_directory) const;
};

}  // namespace medit
