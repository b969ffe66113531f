#include "medit/element/src_pad_stream.h"

#include <array>
#include <utility>

#include "medit/element/metadata.h"
#include "medit/gstutil/caps.h"

namespace medit {

SrcPadStream::SrcPadStream(GstPad* pad, StreamKind stream_kind)
    : pad_{GstRef<GstPad>::ref(pad)}, debug_category_{get_element_category(GST_PAD_PARENT(pad))} {
  const std::string stream_id =
      take_string(gst_pad_create_stream_id(pad, GST_PAD_PARENT(pad), GST_PAD_NAME(pad)));
  constexpr std::array kStreamTypes{GST_STREAM_TYPE_VIDEO, GST_STREAM_TYPE_AUDIO,
                                    GST_STREAM_TYPE_TEXT};
  const GstStreamFlags stream_flags =
      stream_kind == StreamKind::subtitle ? GST_STREAM_FLAG_SPARSE : GST_STREAM_FLAG_SELECT;
  const Caps template_caps{gst_pad_get_pad_template_caps(pad)};
  stream_ = GstRef<GstStream>{gst_stream_new(stream_id.c_str(), template_caps.get(),
                                             kStreamTypes.at(std::to_underlying(stream_kind)),
                                             stream_flags)};
}

void SrcPadStream::start_stream(guint group_id, GstStreamCollection* stream_collection) {
  if (has_pushed_stream_start_) return;
  GstEvent* event = gst_event_new_stream_start(gst_stream_get_stream_id(get_stream()));
  gst_event_set_group_id(event, group_id);
  gst_event_set_stream(event, get_stream());
  gst_event_set_stream_flags(event, gst_stream_get_stream_flags(get_stream()));
  // A flushing pad does not store the event, so the next run pushes it again.
  has_pushed_stream_start_ = gst_pad_push_event(get_pad(), event);
  collection_event_ = GstRef<GstEvent>{gst_event_new_stream_collection(stream_collection)};
}

void SrcPadStream::start_segment(const GstSegment& segment, guint32 seqnum,
                                 std::vector<GstRef<GstEvent>> events) {
  seqnum_ = seqnum;
  pending_events_ = std::move(events);
  pending_events_.emplace(pending_events_.begin(), gst_event_new_segment(&segment));
  gst_event_set_seqnum(pending_events_[0].get(), seqnum);
}

void SrcPadStream::negotiate_caps(const Caps& caps) {
  const Caps current_caps{gst_pad_get_current_caps(get_pad())};
  caps_ = caps;
  if (!current_caps || !gst_caps_is_equal(current_caps.get(), caps.get())) {
    gst_stream_set_caps(get_stream(), caps.get());
    gst_pad_push_event(get_pad(), gst_event_new_caps(caps.get()));
  } else if (!gst_pad_check_reconfigure(get_pad())) {
    return;
  }
  if (get_media_type(caps) != "video/x-raw") return;
  const GstRef<GstQuery> query{gst_query_new_allocation(caps.get(), FALSE)};
  frame_copier_.reset();
  if (!gst_pad_peer_query(get_pad(), query.get()) ||
      !gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr)) {
    frame_copier_.emplace(caps);
  }
}

void SrcPadStream::push_pending_events() {
  // playbin3 exposes raw streams only after this event, and reads their caps from it.
  if (collection_event_) gst_pad_push_event(get_pad(), collection_event_.release());
  for (GstRef<GstEvent>& event : std::exchange(pending_events_, {}))
    gst_pad_push_event(get_pad(), event.release());
}

void SrcPadStream::push_sample(Sample sample) {
  const bool is_segment_start = !pending_events_.empty();
  if (sample.caps.get() != caps_.get() || is_segment_start || gst_pad_needs_reconfigure(get_pad()))
    negotiate_caps(sample.caps);
  Buffer buffer = frame_copier_ ? frame_copier_->remove_padding(std::move(sample.buffer))
                                : std::move(sample.buffer);
  if (is_segment_start) GST_BUFFER_FLAG_SET(buffer.make_writable(), GST_BUFFER_FLAG_DISCONT);
  push_pending_events();
  GST_CAT_LOG_OBJECT(debug_category_, get_pad(), "%" GST_PTR_FORMAT, buffer.get());
  const GstFlowReturn flow_return = gst_pad_push(get_pad(), buffer.release());
  if (flow_return != GST_FLOW_OK) throw FlowStopped{flow_return};
}

void SrcPadStream::end_segment(GstEvent* event) {
  push_pending_events();
  gst_event_set_seqnum(event, seqnum_);
  gst_pad_push_event(get_pad(), event);
}

}  // namespace medit
