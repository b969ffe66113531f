#include "support/test_media.h"

#include <gst/video/video.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "support/check.h"
#include "support/pipeline.h"

namespace medit::test {
namespace {

// The frame index is drawn along the top edge as black and white squares, one for each bit.
constexpr std::size_t kIndexBitCount = 10;
constexpr std::size_t kSquareSize = 16;
constexpr std::size_t kFrameWidth = kIndexBitCount * kSquareSize;

void on_video_handoff(GstElement* /*identity*/, GstBuffer* frame, gpointer /*user_data*/) {
  for (std::size_t row_index = 0; row_index < kSquareSize; ++row_index) {
    for (std::size_t bit_index = 0; bit_index < kIndexBitCount; ++bit_index) {
      gst_buffer_memset(frame, row_index * kFrameWidth + bit_index * kSquareSize,
                        (frame->offset >> bit_index & 1) != 0 ? 235 : 16, kSquareSize);
    }
  }
}

void on_audio_handoff(GstElement* /*identity*/, GstBuffer* audio_buffer, gpointer /*user_data*/) {
  std::vector<std::int16_t> samples;
  for (guint64 sample_index = audio_buffer->offset; sample_index < audio_buffer->offset_end;
       ++sample_index) {
    samples.push_back(static_cast<std::int16_t>(sample_index % TestVideo::kSampleIndexModulus));
  }
  gst_buffer_fill(audio_buffer, 0, samples.data(), samples.size() * sizeof samples[0]);
}

}  // namespace

std::string TestVideo::write_file() const {
  std::string pipeline_description = std::format(
      "videotestsrc num-buffers={} pattern=ball ! "
      "video/x-raw,format=I420,width={},height=96,framerate=25/1 ! identity name=video ! {} ! {} "
      "name=muxer ! filesink location={} ",
      frame_count, kFrameWidth, encoder_description, muxer_description, path);
  if (has_audio) {
    pipeline_description += std::format(
        "audiotestsrc num-buffers={} samplesperbuffer={} ! "
        "audio/x-raw,format=S16LE,channels=1,rate={} ! identity name=audio ! muxer.",
        frame_count, kSamplesPerFrame, kSampleRate);
  }
  Pipeline pipeline{pipeline_description};
  g_signal_connect(pipeline.get_element("video").get(), "handoff", G_CALLBACK(on_video_handoff),
                   nullptr);
  if (has_audio)
    g_signal_connect(pipeline.get_element("audio").get(), "handoff", G_CALLBACK(on_audio_handoff),
                     nullptr);
  EXPECT_EQ(pipeline.run_until_eos(), "");
  return path;
}

int read_frame_index(const Sample& frame) {
  EXPECT(frame.buffer);
  GstVideoInfo video_info;
  GstVideoFrame mapped_frame;
  EXPECT(gst_video_info_from_caps(&video_info, frame.caps.get()));
  EXPECT(gst_video_frame_map(&mapped_frame, &video_info, frame.buffer.get(), GST_MAP_READ));
  const guint8* row_pixels = GST_VIDEO_FRAME_COMP_DATA(&mapped_frame, 0) +
                             kSquareSize / 2 * GST_VIDEO_FRAME_COMP_STRIDE(&mapped_frame, 0);
  int frame_index = 0;
  for (std::size_t bit_index = 0; bit_index < kIndexBitCount; ++bit_index)
    frame_index |= (row_pixels[bit_index * kSquareSize + kSquareSize / 2] >> 7) << bit_index;
  gst_video_frame_unmap(&mapped_frame);
  return frame_index;
}

std::vector<int> read_frame_indices(const std::vector<Sample>& frames) {
  std::vector<int> indices(frames.size());
  std::ranges::transform(frames, indices.begin(), read_frame_index);
  return indices;
}

std::vector<int> decode_frame_indices(const std::string& path) {
  Pipeline pipeline{std::format(
      "filesrc location={} ! decodebin ! video/x-raw ! appsink name=out sync=false", path)};
  pipeline.set_state(GST_STATE_PLAYING);
  return read_frame_indices(pipeline.pull_all_samples("out"));
}

std::vector<int> read_sample_indices(const std::vector<Sample>& audio_buffers) {
  std::vector<int> indices;
  for (const Sample& audio_buffer : audio_buffers) {
    std::vector<float> samples(gst_buffer_get_size(audio_buffer.buffer.get()) / sizeof(float));
    gst_buffer_extract(audio_buffer.buffer.get(), 0, samples.data(),
                       samples.size() * sizeof(float));
    for (const float sample : samples)
      indices.push_back(static_cast<int>(std::lround(sample * 32768)));
  }
  return indices;
}

std::vector<int> expand_ranges(std::initializer_list<std::pair<int, int>> ranges) {
  std::vector<int> values;
  for (const auto& [start_value, end_value] : ranges) {
    for (int value = start_value; value < end_value; ++value) values.push_back(value);
  }
  return values;
}

}  // namespace medit::test
