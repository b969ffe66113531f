#include <array>
#include <format>
#include <thread>

#include "medit/gstutil/elements.h"
#include "medit/util/threads.h"
#include "support/check.h"
#include "support/model_server.h"
#include "support/pipeline.h"
#include "support/rng.h"
#include "support/test_media.h"

namespace medit {
namespace {

using test::Pipeline;

constexpr std::size_t kInstanceCount = 3;
constexpr int kDefaultIterationCount = 90;

/// Returns the number of random actions per element, which is divided among its instances.
int get_iteration_count() {
  const char* env_value = g_getenv("MEDIT_STRESS_ROUNDS");
  return env_value ? std::stoi(env_value) : kDefaultIterationCount;
}

void apply_random_action(const Pipeline& pipeline, test::Rng& rng) {
  constexpr std::array kStates{GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING,
                               GST_STATE_PLAYING};
  constexpr std::array kSeekFlags{GST_SEEK_FLAG_NONE, GST_SEEK_FLAG_ACCURATE,
                                  GST_SEEK_FLAG_KEY_UNIT, GST_SEEK_FLAG_SEGMENT};
  if (rng.generate_bool(2)) {
    gst_element_set_state(pipeline.get_gst_pipeline(), rng.choose_element(kStates));
  } else {
    const gint64 start_position = rng.generate_integer(0, 4000) * GST_MSECOND;
    // Standard muxers do not support seeking, so the seek is sent directly to meditsplice.
    const Element splice_element = pipeline.get_element("splice");
    gst_element_seek(
        splice_element ? splice_element.get() : pipeline.get_gst_pipeline(),
        rng.generate_bool(4) ? 2 : 1, GST_FORMAT_TIME,
        static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | rng.choose_element(kSeekFlags)),
        GST_SEEK_TYPE_SET, start_position, GST_SEEK_TYPE_SET,
        rng.generate_bool(3) ? start_position + GST_SECOND : -1);
  }
  gint64 position = 0;
  gst_element_query_position(pipeline.get_gst_pipeline(), GST_FORMAT_TIME, &position);
  g_usleep(rng.generate_bool(3) ? rng.generate_integer(0, 30'000) : rng.generate_integer(0, 500));
}

/// Links `pad` to its sink. gst_parse_launch() links a sometimes pad only when it is first added.
void on_pad_added(GstElement* /*bin*/, GstPad* pad, const Pipeline* pipeline) {
  const Element sink =
      pipeline->get_element(g_str_equal(GST_PAD_NAME(pad), "video") ? "out" : "audio_sink");
  gst_pad_link(pad, GstRef<GstPad>{gst_element_get_static_pad(sink.get(), "sink")}.get());
}

/// Runs kInstanceCount pipelines from `make_description` concurrently. Each performs random seeks
/// and state changes, and then plays from the start to EOS. Returns, per pipeline, the frames that
/// its appsink "out" received in that final run, or none if it has no such element.
std::vector<std::vector<Sample>> run_stress_test(
    const std::function<std::string(std::size_t)>& make_description) {
  test::TestVideo{}.write_file();
  test::write_file("edit.json", "[[6.4, 8], [0.4, 2.4], [1.2, 1.24]]");
  g_setenv("MEDIT_CACHE_MIB", "0", TRUE);
  std::vector<std::vector<Sample>> frames_per_instance(kInstanceCount);
  run_jobs_in_parallel(kInstanceCount, kInstanceCount, [&](std::size_t instance_index) {
    Pipeline pipeline{make_description(instance_index)};
    if (const Element bin = pipeline.get_element("bin"))
      g_signal_connect(bin.get(), "pad-added", G_CALLBACK(on_pad_added), &pipeline);
    test::Rng rng{static_cast<unsigned>(instance_index)};
    for (int iteration = 0; iteration < get_iteration_count(); iteration += kInstanceCount)
      apply_random_action(pipeline, rng);
    pipeline.set_state(GST_STATE_NULL);
    EXPECT_EQ(pipeline.run_until_eos(), "");
    if (pipeline.get_element("out"))
      frames_per_instance[instance_index] = pipeline.pull_all_samples("out");
  });
  return frames_per_instance;
}

constexpr const char* kAppSinkDescription = "appsink name=out sync=false wait-on-eos=false";

std::vector<int> get_expected_frame_indices() {
  return test::expand_ranges({{160, 200}, {10, 60}, {30, 31}});
}

/// Sends the same response to every request.
class FixedResponseServer {
 public:
  FixedResponseServer() = default;
  FixedResponseServer(const FixedResponseServer&) = delete;
  FixedResponseServer& operator=(const FixedResponseServer&) = delete;
  ~FixedResponseServer() { g_cancellable_cancel(cancellable_.get()); }

  [[nodiscard]] std::string format_element_properties() const {
    return server_.format_element_properties();
  }

 private:
  test::ModelServer server_;
  std::unique_ptr<GCancellable, decltype(&g_object_unref)> cancellable_{g_cancellable_new(),
                                                                        g_object_unref};
  std::jthread server_thread_{[this] {
    while (!g_cancellable_is_cancelled(cancellable_.get())) {
      if (server_.wait_for_request(cancellable_.get()))
        server_.finish_response("[[6.4, 8], [0.4, 2.4], [1.2, 1.24]]");
    }
  }};
};

TEST(meditsrc_survives_random_seeks_and_state_changes) {
  const auto make_description = [](std::size_t) {
    return std::format(
        "meditsrc location=in.mov cuts=edit.json name=e e.video ! {} e.audio ! fakesink",
        kAppSinkDescription);
  };
  for (const auto& frames : run_stress_test(make_description))
    EXPECT_EQ(test::read_frame_indices(frames), get_expected_frame_indices());
}

TEST(meditsrcbin_survives_random_seeks_and_state_changes) {
  const auto make_description = [](std::size_t) {
    return std::format(
        "meditsrcbin uri=medit://in.mov?cuts=edit.json name=bin  {}  fakesink name=audio_sink",
        kAppSinkDescription);
  };
  for (const auto& frames : run_stress_test(make_description))
    EXPECT_EQ(test::read_frame_indices(frames), get_expected_frame_indices());
}

TEST(meditsplice_survives_random_seeks_and_state_changes) {
  run_stress_test([](std::size_t instance_index) {
    return std::format(
        "meditsplice location=in.mov cuts=edit.json name=splice  splice.video ! queue ! "
        "matroskamux ! "
        "filesink location={}.mkv  splice.audio ! fakesink async=false",
        instance_index);
  });
  for (std::size_t instance_index = 0; instance_index < kInstanceCount; ++instance_index)
    EXPECT_EQ(test::decode_frame_indices(std::format("{}.mkv", instance_index)),
              get_expected_frame_indices());
}

TEST(meditsamplesrc_survives_random_seeks_and_state_changes) {
  const auto make_description = [](std::size_t) {
    return std::format("meditsamplesrc location=in.mov fps=0.5 exact=true ! {}",
                       kAppSinkDescription);
  };
  for (const auto& frames : run_stress_test(make_description))
    EXPECT_EQ(test::read_frame_indices(frames), std::vector{0, 50, 100, 150, 200});
}

TEST(meditlivesrc_survives_random_seeks_and_state_changes) {
  const std::array<FixedResponseServer, kInstanceCount> servers;
  const auto make_description = [&](std::size_t instance_index) {
    return std::format(
        "meditlivesrc location=in.mov frames=2 {} name=e e.video ! {} e.audio ! fakesink",
        servers.at(instance_index).format_element_properties(), kAppSinkDescription);
  };
  for (const auto& frames : run_stress_test(make_description))
    EXPECT_EQ(test::read_frame_indices(frames), get_expected_frame_indices());
}

TEST(meditmllmsink_survives_random_seeks_and_state_changes) {
  const std::array<FixedResponseServer, kInstanceCount> servers;
  run_stress_test([&](std::size_t instance_index) {
    return std::format(
        "meditsrc location=in.mov cuts=edit.json ! meditmllmsink location={}.json {}",
        instance_index, servers.at(instance_index).format_element_properties());
  });
  for (std::size_t instance_index = 0; instance_index < kInstanceCount; ++instance_index)
    EXPECT_CONTAINS(test::read_file(std::format("{}.json", instance_index)),
                    R"({"start": 6.4, "end": 8.0})");
}

}  // namespace
}  // namespace medit
