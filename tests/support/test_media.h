#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "medit/gstutil/gst_ref.h"

namespace medit::test {

/// Generates a small 25 fps video file. Each frame encodes its index in its pixels, and each audio
/// sample has its index as its value.
struct TestVideo {
  static constexpr int kSampleRate = 48'000;
  static constexpr int kSamplesPerFrame = kSampleRate / 25;
  /// Audio sample indices are stored modulo this value.
  static constexpr int kSampleIndexModulus = 32'749;

  std::string path = "in.mov";
  int frame_count = 250;
  /// The encoder in gst-launch-1.0 syntax. The default produces one keyframe per second and 3
  /// consecutive B-frames.
  std::string encoder_description =
      "x264enc key-int-max=25 bframes=3 b-adapt=false b-pyramid=true pass=quant "
      "option-string=scenecut=0";
  std::string muxer_description = "qtmux";
  bool has_audio = true;

  /// Writes the file and returns `path`.
  std::string write_file() const;  // NOLINT(modernize-use-nodiscard): called to write the file.
};

/// Returns the index that is encoded in the pixels of `frame`.
[[nodiscard]] int read_frame_index(const Sample& frame);
[[nodiscard]] std::vector<int> read_frame_indices(const std::vector<Sample>& frames);
/// Decodes the file at `path` with decodebin, and returns the index that each frame encodes.
[[nodiscard]] std::vector<int> decode_frame_indices(const std::string& path);
/// Returns the index that each float audio sample in `audio_buffers` encodes. Silence is read as 0.
[[nodiscard]] std::vector<int> read_sample_indices(const std::vector<Sample>& audio_buffers);

/// Returns the integers of each half-open range in `ranges`, concatenated in order.
[[nodiscard]] std::vector<int> expand_ranges(std::initializer_list<std::pair<int, int>> ranges);

}  // namespace medit::test
