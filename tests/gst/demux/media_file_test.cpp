#include <filesystem>

#include "medit/decode/frame_decoder.h"
#include "medit/demux/media_file.h"
#include "support/check.h"
#include "support/rng.h"
#include "support/test_media.h"

namespace medit {
namespace {

using test::TestVideo;

std::vector<TestVideo> make_video_per_container() {
  return {{},
          {.path = "input.mkv", .muxer_description = "matroskamux"},
          {.path = "input.ts", .muxer_description = "mpegtsmux", .has_audio = false}};
}

TEST(source_time_zero_is_first_frame_in_every_container) {
  for (const TestVideo& test_video : make_video_per_container()) {
    MediaFile source{test_video.write_file(), 0, {}};
    EXPECT_EQ(source.find_frame(0s, {}).display_range, TimeRange{0s, 40ms});
    EXPECT_EQ(source.find_frame(5039ms, {}).display_range, TimeRange{5s, 5040ms});
    EXPECT_EQ(source.find_frame(1h, {}).display_range, TimeRange{9960ms, 10s});
    EXPECT_EQ(source.get_audio_track(0, {}) != nullptr, test_video.has_audio);
  }
}

TEST(random_ranges_decode_to_expected_frames) {
  test::Rng rng{11};
  for (const TestVideo& test_video : make_video_per_container()) {
    MediaFile source{test_video.write_file(), 0, {}};
    for (int i = 0; i < 30; ++i) {
      const int first_frame_index = rng.generate_integer(0, 249);
      const int end_frame_index = std::min(first_frame_index + rng.generate_integer(1, 40), 250);
      std::vector<int> frame_indices;
      decode_frames(source.get_video_track(), {first_frame_index * 40ms, end_frame_index * 40ms},
                    rng.generate_integer(1, 3), {}, [&](Time pts, const Sample& frame) {
                      frame_indices.push_back(test::read_frame_index(frame));
                      EXPECT_EQ(pts, frame_indices.back() * 40ms);
                    });
      EXPECT_EQ(frame_indices, test::expand_ranges({{first_frame_index, end_frame_index}}));
    }
  }
}

TEST(cursor_reads_only_packets_required_for_range) {
  MediaFile source{TestVideo{}.write_file(), 0, {}};
  PacketCursor cursor = source.get_video_track().read_range({5120ms, 5160ms}, {});
  std::vector<Time> packet_pts_values;
  while (const auto packet = cursor.read_packet()) packet_pts_values.push_back(packet->pts);
  EXPECT_EQ(packet_pts_values, std::vector<Time>{5s, 5160ms, 5080ms, 5040ms, 5120ms});
}

TEST(truncated_file_is_rejected) {
  for (const TestVideo& test_video :
       {TestVideo{.muxer_description = "qtmux faststart=true"},
        TestVideo{.path = "input.mkv", .muxer_description = "matroskamux"}}) {
    const std::string path = test_video.write_file();
    std::filesystem::resize_file(path, std::filesystem::file_size(path) * 3 / 4);
    EXPECT_ERROR(MediaFile(path, 0, {}), path + ": the file is truncated");
  }
}

TEST(invalid_source_error_includes_path_and_cause) {
  EXPECT_ERROR(MediaFile("missing.mp4", 0, {}), "missing.mp4: cannot be read: No such file");
  EXPECT_ERROR(MediaFile(".", 0, {}), "not a regular file");
  EXPECT_ERROR(MediaFile(test::write_file("empty.mp4", ""), 0, {}), "empty.mp4: the file is empty");
  const std::string playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\nother.ts\n";
  EXPECT_ERROR(MediaFile(test::write_file("playlist.mp4", playlist), 0, {}),
               "playlist.mp4: not a video file");
}

}  // namespace
}  // namespace medit
