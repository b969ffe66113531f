#pragma once

#include <gst/base/gstbasesrc.h>

#include "medit/element/error_reporter.h"
#include "medit/gstutil/video_frame_copier.h"
#include "medit/sampling/sample_reader.h"

namespace medit {

/// Holds the state of meditsamplesrc from PAUSED until READY.
class SampleStream {
 public:
  /// Throws if `request` has no source.
  SampleStream(GstBaseSrc* base_src, SampleRequest request);

  /// Implements GstPushSrc::create. Only the streaming thread calls it and decide_allocation().
  GstFlowReturn create_buffer(GstBuffer** buffer) noexcept;
  void decide_allocation(GstQuery* query);

  /// Makes create_buffer() return GST_FLOW_FLUSHING until resume_reading() is called.
  void interrupt_read();
  void resume_reading();
  void record_playing_state() { error_reporter_.record_playing_state(); }
  /// Reports that a push or a negotiation returned `flow`.
  void report_flow_error(GstFlowReturn flow);
  [[nodiscard]] bool has_error() const { return error_reporter_.has_error(); }
  [[nodiscard]] bool query_duration(GstQuery* query) const;

 private:
  [[nodiscard]] std::optional<Sample> read_sample();
  [[nodiscard]] bool negotiate_caps(const Caps& frame_caps);

  GstBaseSrc* base_src_;
  SampleRequest request_;
  std::atomic<Time> duration_;
  Caps frame_caps_;
  /// The copier exists only if downstream does not support GstVideoMeta.
  std::optional<VideoFrameCopier> frame_copier_;

  std::mutex stop_source_mutex_;  // Guards stop_source_.
  std::stop_source stop_source_;

  ErrorReporter error_reporter_{GST_ELEMENT(base_src_)};
  std::optional<SampleReader> sample_reader_;
};

}  // namespace medit
