#pragma once

#include <optional>

#include "medit/demux/stream_id.h"
#include "medit/gstutil/video_frame_copier.h"

namespace medit {

/// Unwinds a generator when gst_pad_push() returns a `flow_return` other than GST_FLOW_OK.
struct FlowStopped : std::exception {
  explicit FlowStopped(GstFlowReturn push_result) : flow_return{push_result} {}

  GstFlowReturn flow_return;
};

/// Pushes stream-start, caps, stream-collection and segment events on a source pad before its first
/// buffer. Only the pad's streaming thread may push.
class SrcPadStream {
 public:
  SrcPadStream(GstPad* pad, StreamKind stream_kind);

  [[nodiscard]] GstPad* get_pad() const { return pad_.get(); }
  [[nodiscard]] GstStream* get_stream() const { return stream_.get(); }

  /// Pushes stream-start for a member of `stream_collection`, unless it has been pushed already.
  void start_stream(guint group_id, GstStreamCollection* stream_collection);
  /// Queues a segment event for `segment`, followed by `events`, until the next buffer.
  void start_segment(const GstSegment& segment, guint32 seqnum,
                     std::vector<GstRef<GstEvent>> events);
  /// Throws FlowStopped if downstream does not accept `sample`.
  void push_sample(Sample sample);
  /// Pushes `event`, which is EOS or segment-done, and takes ownership of it.
  void end_segment(GstEvent* event);

 private:
  void negotiate_caps(const Caps& caps);
  void push_pending_events();

  GstRef<GstPad> pad_;
  GstDebugCategory* debug_category_;
  GstRef<GstStream> stream_;
  bool has_pushed_stream_start_ = false;
  guint32 seqnum_ = gst_util_seqnum_next();
  GstRef<GstEvent> collection_event_;
  std::vector<GstRef<GstEvent>> pending_events_;
  Caps caps_;
  /// The copier exists only if downstream does not support GstVideoMeta.
  std::optional<VideoFrameCopier> frame_copier_;
};

}  // namespace medit
