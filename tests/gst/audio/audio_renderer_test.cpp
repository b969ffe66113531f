#include "medit/audio/audio_renderer.h"
#include "support/check.h"
#include "support/test_media.h"

namespace medit {
namespace {

using test::TestVideo;

/// Renders `cuts_json` of `test_video`, asserts that the timestamps are contiguous, and returns the
/// source index of each output sample.
std::vector<int> render_sample_indices(const TestVideo& test_video, std::string_view cuts_json,
                                       Time fade_duration,
                                       TimeRange output_range = {0s, kMaxTime}) {
  EditSession session{{test_video.write_file(), test::write_file("edit.json", cuts_json)}, {}};
  std::vector<Sample> audio_blocks;
  Time expected_pts = output_range.start;
  render_audio(session, {.fade_duration = fade_duration}, output_range, {},
               [&](const Sample& block) {
                 EXPECT_EQ(from_clock_time(block.buffer->pts), expected_pts);
                 expected_pts += from_clock_time(block.buffer->duration);
                 audio_blocks.push_back(block);
               });
  return test::read_sample_indices(audio_blocks);
}

/// Returns the source indices of the audio samples in the half-open video `frame_ranges`.
std::vector<int> make_expected_indices(std::initializer_list<std::pair<int, int>> frame_ranges) {
  std::vector<int> sample_indices;
  for (const int frame_index : test::expand_ranges(frame_ranges)) {
    for (int i = 0; i < TestVideo::kSamplesPerFrame; ++i) {
      sample_indices.push_back((frame_index * TestVideo::kSamplesPerFrame + i) %
                               TestVideo::kSampleIndexModulus);
    }
  }
  return sample_indices;
}

TEST(cuts_are_sample_accurate) {
  EXPECT_EQ(render_sample_indices({}, "[[7.2, 8], [0, 0.04], [9.6, 10]]", 0s),
            make_expected_indices({{180, 200}, {0, 1}, {240, 250}}));
}

TEST(output_subrange_has_same_samples_as_full_render) {
  EXPECT_EQ(render_sample_indices({}, "[[7, 8], [1, 2]]", 0s, {800ms, 1200ms}),
            make_expected_indices({{195, 200}, {25, 30}}));
}

TEST(fade_reaches_silence_at_splice_point_and_preserves_other_samples) {
  const std::vector<int> unfaded_samples = make_expected_indices({{175, 200}, {25, 50}});
  const std::vector<int> faded_samples = render_sample_indices({}, "[[7, 8], [1, 2]]", 5ms);
  constexpr int kSpliceIndex = TestVideo::kSampleRate;
  constexpr int kFadeSampleCount = TestVideo::kSampleRate / 200;
  EXPECT_EQ(faded_samples.size(), unfaded_samples.size());
  EXPECT(unfaded_samples[kSpliceIndex - 1] > 10'000 && unfaded_samples[kSpliceIndex] > 10'000);
  EXPECT(faded_samples[kSpliceIndex - 1] == 0 && faded_samples[kSpliceIndex] == 0);
  for (int i = 0; i < std::ssize(unfaded_samples); ++i) {
    if (i < kSpliceIndex - kFadeSampleCount || i >= kSpliceIndex + kFadeSampleCount)
      EXPECT_EQ(faded_samples[i], unfaded_samples[i]);
  }
}

TEST(contiguous_cuts_have_no_fade) {
  EXPECT_EQ(render_sample_indices({}, "[[1, 2], [2, 3]]", 5ms), make_expected_indices({{25, 75}}));
}

TEST(source_without_audio_renders_silence_for_cut_duration) {
  constexpr std::size_t kStereoSamplesPerSecond = 96'000;
  EXPECT_EQ(render_sample_indices({.has_audio = false}, "[[1, 2]]", 5ms),
            std::vector<int>(kStereoSamplesPerSecond));
}

}  // namespace
}  // namespace medit
