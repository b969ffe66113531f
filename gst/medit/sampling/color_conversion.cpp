#include "medit/sampling/color_conversion.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "medit/decode/video_converter.h"

namespace medit {
namespace {

constexpr std::size_t kLookupTableSize = 4096;
using LookupTable = std::array<float, kLookupTableSize>;

/// Returns `mapping_function` sampled at evenly spaced inputs from 0 to 1.
template <typename MappingFunction>
LookupTable make_lookup_table(MappingFunction mapping_function) {
  LookupTable lookup_table{};
  for (std::size_t i = 0; i < kLookupTableSize; ++i)
    lookup_table[i] =
        static_cast<float>(mapping_function(static_cast<double>(i) / (kLookupTableSize - 1)));
  return lookup_table;
}

/// Returns the table that maps a `transfer_function` signal to linear light. A value of 1 is the
/// HDR reference white of BT.2408: 203 cd/m² for PQ, and a signal level of 75% for HLG.
const LookupTable& get_linearization_table(GstVideoTransferFunction transfer_function) {
  static const LookupTable pq_table = make_lookup_table([](double signal_level) {
    return gst_video_transfer_function_decode(GST_VIDEO_TRANSFER_SMPTE2084, signal_level) * 10'000 /
           203;
  });
  static const LookupTable hlg_table = make_lookup_table([](double signal_level) {
    const auto to_scene_light = [](double hlg_signal_level) {
      return gst_video_transfer_function_decode(GST_VIDEO_TRANSFER_ARIB_STD_B67, hlg_signal_level);
    };
    return std::pow(to_scene_light(signal_level) / to_scene_light(0.75), 1.2);
  });
  return transfer_function == GST_VIDEO_TRANSFER_SMPTE2084 ? pq_table : hlg_table;
}

/// Returns `linear_value` unchanged up to the knee point, and compresses higher values towards 1.
float compress_highlights(float linear_value) {
  constexpr float kKneePoint = 0.5F;
  const float normalized_excess = (linear_value - kKneePoint) / (1 - kKneePoint);
  return linear_value <= kKneePoint
             ? linear_value
             : kKneePoint + (1 - kKneePoint) * normalized_excess / (1 + normalized_excess);
}

void tone_map_pixel(std::span<std::uint16_t, 3> pixel, const LookupTable& linearization_table) {
  // kBt2020ToBt709 is the inverse of the conversion matrix in BT.2087.
  constexpr std::array<std::array<float, 3>, 3> kBt2020ToBt709{{{1.6605F, -0.5876F, -0.0728F},
                                                                {-0.1246F, 1.1329F, -0.0083F},
                                                                {-0.0182F, -0.1006F, 1.1187F}}};
  static const LookupTable srgb_table = make_lookup_table([](double linear_value) {
    return 0xFFFF * gst_video_transfer_function_encode(GST_VIDEO_TRANSFER_SRGB, linear_value);
  });
  std::array<float, 3> linear_rgb{};
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j)
      linear_rgb[i] += kBt2020ToBt709[i][j] * linearization_table[pixel[j] >> 4];
  }
  const float max_component = std::max(std::ranges::max(linear_rgb), 1e-6F);
  const float gain = compress_highlights(max_component) / max_component;
  for (std::size_t i = 0; i < 3; ++i) {
    const float mapped_value = std::clamp(linear_rgb[i] * gain, 0.F, 1.F);
    pixel[i] = static_cast<std::uint16_t>(
        srgb_table[static_cast<std::size_t>(mapped_value * (kLookupTableSize - 1))]);
  }
}

/// Maps a video frame for reading and writing, and unmaps it on destruction.
class MappedVideoFrame {
 public:
  explicit MappedVideoFrame(Sample& frame) {
    const GstVideoInfo video_info = to_gst_video_info(frame.caps);
    if (!gst_video_frame_map(&video_frame_, &video_info, frame.buffer.make_writable(),
                             GST_MAP_READWRITE))
      throw std::bad_alloc{};
  }
  MappedVideoFrame(const MappedVideoFrame&) = delete;
  MappedVideoFrame& operator=(const MappedVideoFrame&) = delete;
  ~MappedVideoFrame() { gst_video_frame_unmap(&video_frame_); }

  [[nodiscard]] const GstVideoInfo& get_video_info() const { return video_frame_.info; }
  [[nodiscard]] std::uint8_t* get_row(int plane_index, std::ptrdiff_t row_index) const {
    return static_cast<std::uint8_t*>(video_frame_.data[plane_index]) +
           row_index * video_frame_.info.stride[plane_index];
  }

 private:
  GstVideoFrame video_frame_{};
};

/// Returns the JPEG Y, Cb and Cr of the colour that has components `red` and `blue`, and zero luma
/// under the source's matrix coefficients `kr` and `kb`.
std::array<float, 3> to_jpeg_ycbcr(double red, double blue, double kr, double kb) {
  constexpr double kJpegKr = 0.299;
  constexpr double kJpegKb = 0.114;
  const double green = -(kr * red + kb * blue) / (1 - kr - kb);
  const double luma = kJpegKr * red + (1 - kJpegKr - kJpegKb) * green + kJpegKb * blue;
  return {static_cast<float>(luma), static_cast<float>((blue - luma) / (2 - 2 * kJpegKb)),
          static_cast<float>((red - luma) / (2 - 2 * kJpegKr))};
}

std::uint8_t round_sample_to_uint8(float sample_value) {
  return static_cast<std::uint8_t>(std::clamp(static_cast<int>(2 * sample_value + 1) / 2, 0, 255));
}

}  // namespace

void tone_map_frame(Sample& frame, GstVideoTransferFunction transfer_function) {
  const MappedVideoFrame mapped_frame{frame};
  const LookupTable& linearization_table = get_linearization_table(transfer_function);
  for (int y = 0; y < mapped_frame.get_video_info().height; ++y) {
    auto* pixel_row = reinterpret_cast<std::uint16_t*>(mapped_frame.get_row(0, y));
    for (std::ptrdiff_t x = 0; x < mapped_frame.get_video_info().width; ++x)
      tone_map_pixel(std::span<std::uint16_t, 3>{pixel_row + 4 * x + 1, 3}, linearization_table);
  }
}

void convert_to_jpeg_colorimetry(Sample& frame) {
  const MappedVideoFrame mapped_frame{frame};
  const GstVideoColorimetry& colorimetry = mapped_frame.get_video_info().colorimetry;
  double kr = 0;
  double kb = 0;
  if (!gst_video_color_matrix_get_Kr_Kb(colorimetry.matrix, &kr, &kb)) return;
  const bool is_full_range = colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  const float black_level = is_full_range ? 0 : 16;
  const float luma_gain = is_full_range ? 1 : 255.F / 219;
  const double chroma_gain = is_full_range ? 1 : 255.0 / 224;
  // The weights are the contributions of one unit of the source's Cb or Cr to the output's Y, Cb
  // and Cr.
  const auto cb_weights = to_jpeg_ycbcr(0, chroma_gain * (2 - 2 * kb), kr, kb);
  const auto cr_weights = to_jpeg_ycbcr(chroma_gain * (2 - 2 * kr), 0, kr, kb);

  const int width = mapped_frame.get_video_info().width;
  std::vector<float> luma_offsets(width + 1);
  for (int y = 0; y < mapped_frame.get_video_info().height; ++y) {
    std::uint8_t* cb_row = mapped_frame.get_row(1, y / 2);
    std::uint8_t* cr_row = mapped_frame.get_row(2, y / 2);
    // Two luma rows share one chroma row, which is converted with the even row.
    const std::ptrdiff_t chroma_sample_count = y % 2 == 0 ? (width + 1) / 2 : 0;
    for (std::ptrdiff_t x = 0; x < chroma_sample_count; ++x) {
      const auto cb = static_cast<float>(cb_row[x] - 128);
      const auto cr = static_cast<float>(cr_row[x] - 128);
      luma_offsets[2 * x] = luma_offsets[2 * x + 1] =
          cb_weights[0] * cb + cr_weights[0] * cr - luma_gain * black_level;
      cb_row[x] = round_sample_to_uint8(128 + cb_weights[1] * cb + cr_weights[1] * cr);
      cr_row[x] = round_sample_to_uint8(128 + cb_weights[2] * cb + cr_weights[2] * cr);
    }
    std::uint8_t* luma_row = mapped_frame.get_row(0, y);
    std::transform(
        luma_row, luma_row + width, luma_offsets.begin(), luma_row,
        [=](std::uint8_t luma, float luma_offset) {
          return round_sample_to_uint8(luma_gain * static_cast<float>(luma) + luma_offset);
        });
  }
}

}  // namespace medit
