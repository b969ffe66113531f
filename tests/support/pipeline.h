#pragma once

#include <string>
#include <vector>

#include "medit/gstutil/gst_ref.h"
#include "medit/util/time.h"

namespace medit::test {

/// A pipeline that is built from a gst-launch-1.0 description. Its elements are accessed by name.
class Pipeline {
 public:
  explicit Pipeline(const std::string& pipeline_description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  [[nodiscard]] GstElement* get_gst_pipeline() const { return pipeline_.get(); }
  [[nodiscard]] Element get_element(const char* element_name) const;

  /// Sets the pipeline to `state`, and waits until the state change has completed.
  void set_state(GstState state);
  /// Plays until EOS or an error. Returns the error message, or an empty string on EOS.
  [[nodiscard]] std::string run_until_eos();
  /// Waits for the next bus message whose type is in `type_mask`, and returns it.
  GstRef<GstMessage> wait_for_message(unsigned type_mask);
  /// Returns the messages of `message_type` that run_until_eos() and wait_for_message() have popped
  /// from the bus.
  [[nodiscard]] std::vector<GstRef<GstMessage>> get_messages(GstMessageType message_type) const;

  /// Performs a flushing seek and waits for preroll. Returns whether the seek was handled.
  bool perform_seek(unsigned seek_flags, Time start_time, Time stop_time = -1ns,
                    double playback_rate = 1);
  /// Returns the preroll sample of the appsink `sink_name`.
  [[nodiscard]] Sample pull_preroll(const char* sink_name) const;
  /// Returns every sample that the appsink `sink_name` receives until EOS.
  [[nodiscard]] std::vector<Sample> pull_all_samples(const char* sink_name) const;

 private:
  Element pipeline_;
  std::vector<GstRef<GstMessage>> received_messages_;
};

}  // namespace medit::test
