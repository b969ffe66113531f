#include <filesystem>
#include <format>

#include "support/check.h"
#include "support/pipeline.h"
#include "support/test_media.h"

namespace medit {
namespace {

void expect_playback_and_seek(const char* factory_name, bool has_audio) {
  std::filesystem::rename(test::TestVideo{.has_audio = has_audio}.write_file(), "a b?.mov");
  test::write_file("edit.json", "[[7, 8], [1, 2]]");
  test::Pipeline pipeline{std::format(
      "{} flags=video+audio uri=medit://a%20b%3F.mov?cuts=edit.json video-sink=\"appsink "
      "name=video sync=false\" audio-sink=\"appsink name=audio sync=false wait-on-eos=false\"",
      factory_name)};
  pipeline.set_state(GST_STATE_PAUSED);
  EXPECT_EQ(test::read_frame_index(pipeline.pull_preroll("video")), 175);
  EXPECT(pipeline.perform_seek(GST_SEEK_FLAG_ACCURATE, 800ms));
  pipeline.set_state(GST_STATE_PLAYING);
  EXPECT_EQ(test::read_frame_indices(pipeline.pull_all_samples("video")),
            test::expand_ranges({{195, 200}, {25, 50}}));
  if (has_audio)
    EXPECT_EQ(test::read_sample_indices(pipeline.pull_all_samples("audio")).size(),
              30 * test::TestVideo::kSamplesPerFrame);
}

TEST(playbin_plays_and_seeks_an_edit) { expect_playback_and_seek("playbin", true); }

TEST(playbin_plays_and_seeks_an_edit_without_audio) { expect_playback_and_seek("playbin", false); }

TEST(playbin3_plays_and_seeks_an_edit) { expect_playback_and_seek("playbin3", true); }

TEST(playbin3_plays_and_seeks_an_edit_without_audio) {
  expect_playback_and_seek("playbin3", false);
}

TEST(uri_round_trips_and_invalid_uris_are_rejected) {
  const char* uri = "medit:///videos/a%20b.mp4?cuts=/videos/edit.json";
  const Element source =
      Element::ref(gst_element_make_from_uri(GST_URI_SRC, uri, nullptr, nullptr));
  GstURIHandler* handler = GST_URI_HANDLER(source.get());
  for (const char* invalid_uri :
       {"medit://in.mp4", "medit://?cuts=edit.json", "medit://a%00?cuts=b"}) {
    g_autoptr(GError) error = nullptr;
    EXPECT(!gst_uri_handler_set_uri(handler, invalid_uri, &error));
    EXPECT_CONTAINS(error->message, "is not of the form medit://SOURCE?cuts=CUTS");
  }
  EXPECT_EQ(take_string(gst_uri_handler_get_uri(handler)), uri);
}

}  // namespace
}  // namespace medit
