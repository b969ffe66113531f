#include "support/pipeline.h"

#include "medit/gstutil/elements.h"
#include "support/check.h"

namespace medit::test {
namespace {

Sample pull_sample(const Element& sink, const char* signal_name) {
  GstSample* raw_sample = nullptr;
  g_signal_emit_by_name(sink.get(), signal_name, &raw_sample);
  const GstRef<GstSample> sample{raw_sample};
  if (!sample) return {};
  return {Caps::ref(gst_sample_get_caps(raw_sample)),
          Buffer::ref(gst_sample_get_buffer(raw_sample))};
}

}  // namespace

Pipeline::Pipeline(const std::string& pipeline_description) {
  g_autoptr(GError) error = nullptr;
  pipeline_ = Element::ref(gst_parse_launch(pipeline_description.c_str(), &error));
  EXPECT_EQ(std::string{error ? error->message : ""}, "");
}

Pipeline::~Pipeline() { gst_element_set_state(get_gst_pipeline(), GST_STATE_NULL); }

Element Pipeline::get_element(const char* element_name) const {
  return Element{gst_bin_get_by_name(GST_BIN(get_gst_pipeline()), element_name)};
}

void Pipeline::set_state(GstState state) {
  gst_element_set_state(pipeline_.get(), state);
  EXPECT(gst_element_get_state(get_gst_pipeline(), nullptr, nullptr, GST_CLOCK_TIME_NONE) ==
         GST_STATE_CHANGE_SUCCESS);
}

GstRef<GstMessage> Pipeline::wait_for_message(unsigned type_mask) {
  do {
    received_messages_.emplace_back(
        gst_bus_timed_pop(GST_ELEMENT_BUS(get_gst_pipeline()), GST_CLOCK_TIME_NONE));
  } while ((GST_MESSAGE_TYPE(received_messages_.back().get()) & type_mask) == 0);
  return received_messages_.back();
}

std::string Pipeline::run_until_eos() {
  gst_element_set_state(get_gst_pipeline(), GST_STATE_PLAYING);
  const GstRef<GstMessage> final_message = wait_for_message(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  return GST_MESSAGE_TYPE(final_message.get()) == GST_MESSAGE_ERROR
             ? get_message_text(final_message.get())
             : "";
}

std::vector<GstRef<GstMessage>> Pipeline::get_messages(GstMessageType message_type) const {
  std::vector<GstRef<GstMessage>> matching_messages = received_messages_;
  std::erase_if(matching_messages,
                [&](const auto& message) { return message->type != message_type; });
  return matching_messages;
}

bool Pipeline::perform_seek(unsigned seek_flags, Time start_time, Time stop_time,
                            double playback_rate) {
  const bool is_handled =
      gst_element_seek(pipeline_.get(), playback_rate, GST_FORMAT_TIME,
                       static_cast<GstSeekFlags>(seek_flags | GST_SEEK_FLAG_FLUSH),
                       GST_SEEK_TYPE_SET, start_time.count(), GST_SEEK_TYPE_SET, stop_time.count());
  gst_element_get_state(get_gst_pipeline(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
  return is_handled;
}

Sample Pipeline::pull_preroll(const char* sink_name) const {
  return pull_sample(get_element(sink_name), "pull-preroll");
}

std::vector<Sample> Pipeline::pull_all_samples(const char* sink_name) const {
  std::vector<Sample> samples;
  for (Sample sample; (sample = pull_sample(get_element(sink_name), "pull-sample")).buffer;)
    samples.push_back(sample);
  return samples;
}

}  // namespace medit::test
