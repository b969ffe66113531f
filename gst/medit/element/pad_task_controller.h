#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "medit/element/error_reporter.h"
#include "medit/element/src_pad_stream.h"
#include "medit/element/stream_generator.h"

namespace medit {

/// Runs a streaming task on each linked source pad of an element, from PAUSED until READY. All
/// pads share one segment.
///
/// The lock order is seek_mutex_, a pad's stream lock, the generator's locks, state_mutex_. No
/// other element is called with state_mutex_ held.
class PadTaskController {
 public:
  using GeneratorFactory = std::function<std::unique_ptr<StreamGenerator>(ErrorReporter&)>;

  PadTaskController(GstElement* element, const GeneratorFactory& make_generator);

  void start_streaming();
  void record_playing_state() { error_reporter_.record_playing_state(); }
  /// Unblocks every task. stop_streaming() must follow when the pads are flushing.
  void cancel_streaming();
  void stop_streaming();
  /// Ends every stream at its current position.
  void force_eos();
  bool handle_seek(GstEvent* event);
  /// Returns false if `query` is unsupported or its result is not available yet.
  bool handle_query(GstQuery* query);

 private:
  struct PadContext {
    PadContext(PadTaskController& owner, GstPad* pad);

    PadTaskController& controller;
    SrcPadStream stream;
    bool is_active = false;
    /// start_tasks() replaces this stop source under state_mutex_ while the task is paused.
    std::stop_source stop_source;
  };

  void start_tasks();
  void cancel_tasks();
  void run_task(PadContext& context) noexcept;
  void stream_segment(PadContext& context, const std::stop_token& stop_token);
  void advance_position(Time position);
  void finish_segment(PadContext& context, GstFlowReturn flow_return);
  /// Reports a processing error that consists of the current location and `cause`.
  void report_failure(std::string_view cause);
  [[nodiscard]] Time snap_to_keyframe(Time output_time, GstSeekFlags seek_flags);

  GstElement* element_;
  const guint group_id_ = gst_util_group_id_next();
  const GstRef<GstStreamCollection> stream_collection_{gst_stream_collection_new(nullptr)};
  std::list<PadContext> pad_contexts_;
  std::stop_source shutdown_source_;
  std::atomic<bool> is_eos_forced_ = false;

  std::mutex seek_mutex_;

  std::mutex state_mutex_;  // Guards the next five members.
  GstSegment segment_{};    // The segment's positions are output times.
  guint32 seqnum_ = gst_util_seqnum_next();
  const PadContext* primary_pad_ = nullptr;
  int running_pad_count_ = 0;
  int linked_pad_count_ = 0;

  ErrorReporter error_reporter_{element_};
  const std::unique_ptr<StreamGenerator> generator_;
};

}  // namespace medit
