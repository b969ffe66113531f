#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "medit/gstutil/elements.h"

namespace medit {

using SampleCallback = std::function<void(Sample)>;

/// Runs a chain of filter elements, such as a decoder, synchronously on the calling thread, without
/// a streaming thread or a queue element. Output is passed to `on_sample` after the elements have
/// returned, so `on_sample` may block and throw. Video frames may be padded and carry a
/// GstVideoMeta, which avoids a copy in the decoder.
class SyncPipeline {
 public:
  struct Options {
    std::vector<ElementSpec> element_specs;
    Caps output_caps{gst_caps_new_any()};
    /// The code of the Error that is thrown when an element fails.
    ErrorCode error_code = ErrorCode::processing_failed;
  };

  SyncPipeline(const Options& options, SampleCallback on_sample);
  SyncPipeline(const SyncPipeline&) = delete;
  SyncPipeline& operator=(const SyncPipeline&) = delete;
  ~SyncPipeline() { pipeline_.stop_elements(); }

  void push_sample(Sample sample);
  /// Pushes EOS, and passes the samples that the elements have buffered to `on_sample`.
  void finish_stream();

 private:
  static GstFlowReturn on_sink_buffer(GstPad* pad, GstObject* parent, GstBuffer* buffer);
  static gboolean on_sink_query(GstPad* pad, GstObject* parent, GstQuery* query);
  /// Throws if an element posted an error or `flow_return` is not GST_FLOW_OK. Otherwise passes the
  /// pending samples to `on_sample_`.
  void emit_pending_samples(GstFlowReturn flow_return);

  std::string pipeline_description_;  // The factory names, separated by " ! ".
  ErrorCode error_code_;
  SampleCallback on_sample_;
  Caps input_caps_;

  std::mutex mutex_;  // A decoder's internal threads may push buffers or post messages.
  std::deque<Sample> pending_samples_;
  std::string error_message_;

  GstRef<GstPad> src_pad_, sink_pad_;
  PrivatePipeline pipeline_;
};

}  // namespace medit
