#include "medit/demux/demuxer.h"

#include <algorithm>
#include <format>

#include "medit/codec/codec.h"
#include "medit/demux/decode_error_monitor.h"
#include "medit/demux/mp4/qtdemux_fixes.h"
#include "medit/gstutil/caps.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

// Packets are passed between threads in batches, because a thread wake-up costs more than
// demuxing one packet.
constexpr std::size_t kBatchPacketCount = 48;
constexpr std::size_t kBatchBytes = 2 << 20;

std::optional<StreamKind> get_stream_kind(std::string_view media_type) {
  if (media_type.starts_with("audio/")) return StreamKind::audio;
  if (media_type.starts_with("video/") || media_type.starts_with("image/"))
    return StreamKind::video;
  if (!regex_search_icase("^(text|subpicture|closedcaption)/|subtitle|x-(ssa|ass|usf)$|ttml",
                          media_type)
           .empty())
    return StreamKind::subtitle;
  return {};
}

Demuxer* get_pad_owner(GstPad* pad) {
  return static_cast<Demuxer*>(gst_pad_get_element_private(pad));
}

}  // namespace

Demuxer::Demuxer(const Container& container, StreamId stream_id)
    : container_{container},
      stream_id_{stream_id},
      sink_pad_{make_unparented_pad(GST_PAD_SINK, Caps{gst_caps_new_any()}, this)},
      pipeline_{[this](GstMessage* message) { handle_message(message); }} {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  gst_pad_set_chain_function(sink_pad_.get(), [](GstPad* pad, GstObject*, GstBuffer* buffer) {
    return get_pad_owner(pad)->handle_buffer(Buffer{buffer});
  });
  gst_pad_set_event_function(sink_pad_.get(),
                             [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
                               get_pad_owner(pad)->handle_event(GstRef<GstEvent>{event}.get());
                               return TRUE;
                             });

  const bool is_elementary_stream = container.demuxer_factory.empty();
  GstElement* file_source = pipeline_.add_element({"filesrc", {{"location", container.path}}});
  GstElement* demux_element = pipeline_.add_element(
      {is_elementary_stream ? container.parser_factory : container.demuxer_factory});
  gst_element_link(file_source, demux_element);
  if (container.family == Container::Family::matroska) install_error_log_hook();
  if (container.family == Container::Family::quicktime) {
    install_qtdemux_probe(GstRef<GstPad>{gst_element_get_static_pad(demux_element, "sink")}.get(),
                          stream_id.kind);
  }
  if (const GstRef<GstPad> static_src_pad{gst_element_get_static_pad(demux_element, "src")}) {
    on_pad_added(static_src_pad.get());
    if (!gst_pad_is_linked(sink_pad_.get())) finish_stream();
  }
  g_signal_connect(
      demux_element, "pad-added",
      G_CALLBACK(+[](GstElement*, GstPad* pad, Demuxer* self) { self->on_pad_added(pad); }), this);
  g_signal_connect(demux_element, "no-more-pads", G_CALLBACK(+[](GstElement*, Demuxer* self) {
                     if (!gst_pad_is_linked(self->sink_pad_.get())) self->finish_stream();
                   }),
                   this);
  if (!pipeline_.start_elements())
    finish_stream(std::format("failed to start element {}", is_elementary_stream
                                                                ? container.parser_factory
                                                                : container.demuxer_factory));
}

Demuxer::~Demuxer() {
  handle_event(GstRef<GstEvent>{gst_event_new_flush_start()}.get());
  pipeline_.stop_elements();
}

void Demuxer::on_pad_added(GstPad* pad) {
  Caps caps{gst_pad_get_current_caps(pad)};
  if (!caps) caps = Caps{gst_pad_query_caps(pad, nullptr)};
  const std::string media_type{gst_caps_get_size(caps.get()) > 0 ? get_media_type(caps) : ""};
  const auto kind = get_stream_kind(media_type);
  std::unique_lock lock{mutex_};
  pmt_tracker_.add_pad(GST_PAD_NAME(pad));
  if (!kind)
    stream_info_.track_counts.unsupported_tracks.push_back("the data track " +
                                                           quote_text(media_type));
  const bool is_selected = kind &&
                           stream_info_.track_counts.get_count(*kind)++ == stream_id_.index &&
                           kind == stream_id_.kind;
  if (is_selected) stream_info_.caps = caps;
  lock.unlock();
  if (is_selected) {
    try {
      link_stream(pad, caps);
    } catch (const Error& error) {
      finish_stream(error.what());
    }
    return;
  }
  gst_pad_add_probe(
      pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
      [](GstPad* probed_pad, GstPadProbeInfo* probe_info, gpointer self) {
        return static_cast<Demuxer*>(self)->on_unselected_pad_data(probed_pad, probe_info);
      },
      this, nullptr);
}

/// Drops the buffers of an unselected stream. Without this probe, the demuxer would stop with
/// GST_FLOW_NOT_LINKED if all the pads that it pushes to were unlinked.
GstPadProbeReturn Demuxer::on_unselected_pad_data(GstPad* pad, GstPadProbeInfo* probe_info) {
  if (GST_IS_EVENT(probe_info->data)) {
    const bool is_eos = GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(probe_info)) == GST_EVENT_EOS;
    if (is_eos && !gst_pad_is_linked(sink_pad_.get())) finish_stream();
    return GST_PAD_PROBE_OK;
  }
  if (stream_id_.kind == StreamKind::subtitle && GST_IS_BUFFER(probe_info->data) &&
      g_str_has_prefix(GST_PAD_NAME(pad), "video")) {
    enqueue_packet({.pts = to_container_time(GST_PAD_PROBE_INFO_BUFFER(probe_info)->pts)});
  }
  return GST_PAD_PROBE_DROP;
}

void Demuxer::link_stream(GstPad* pad, const Caps& caps) {
  selected_pad_name_ = GST_PAD_NAME(pad);
  std::vector<ElementSpec> filter_specs;
  // MP4 and Matroska store complete frames with keyframe flags, so a parser would only mask
  // corruption. The exception is MPEG audio, whose `layer` field only a parser can determine.
  if (container_.family == Container::Family::other ||
      (can_intersect_caps(caps, "audio/mpeg, mpegversion=1") &&
       get_int_field(caps, "layer") == 0)) {
    if (const auto parser_factory = find_factory_name(GST_ELEMENT_FACTORY_TYPE_PARSER, caps);
        parser_factory && !container_.demuxer_factory.empty()) {
      filter_specs.push_back({*parser_factory});
    }
    if (const char* packet_caps = find_codec(caps).packet_caps_string) {
      filter_specs.push_back({"capsfilter", {{"caps", packet_caps}}});
    }
  }
  GstRef<GstPad> downstream_pad = sink_pad_;
  for (; !filter_specs.empty(); filter_specs.pop_back()) {
    GstElement* filter = pipeline_.add_element(filter_specs.back());
    const GstRef<GstPad> src_pad{gst_element_get_static_pad(filter, "src")};
    gst_pad_link_full(src_pad.get(), downstream_pad.get(), GST_PAD_LINK_CHECK_NOTHING);
    gst_element_set_state(filter, GST_STATE_PAUSED);
    downstream_pad = GstRef<GstPad>{gst_element_get_static_pad(filter, "sink")};
  }
  gst_pad_link_full(pad, downstream_pad.get(), GST_PAD_LINK_CHECK_NOTHING);
}

void Demuxer::handle_message(GstMessage* message) {
  if (is_error_message(message)) {
    finish_stream(get_message_text(message));
    return;
  }
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT) {
    const std::scoped_lock lock{mutex_};
    pmt_tracker_.handle_message(message);
    return;
  }
  // tsdemux drops an incomplete PES packet, and reports that only in a warning message.
  const GstStructure* details = nullptr;
  gst_message_parse_warning_details(message, &details);
  const char* pad_name = details ? gst_structure_get_string(details, "pad-name") : nullptr;
  if (pad_name && pad_name == selected_pad_name_) has_packet_loss_ = true;
}

void Demuxer::finish_stream(const std::string& error_message) {
  const std::scoped_lock lock{mutex_};
  is_finished_ = true;
  if (error_message_.empty()) error_message_ = error_message;
  queue_condition_.notify_all();
}

void Demuxer::handle_event(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      caps_ = Caps::ref(caps);
      break;
    }
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment(event, &segment_);
      is_segment_start_ = true;
      // A segment that starts at the seek position is not the start of an edit list entry.
      edit_start_time_ =
          from_clock_time(segment_.time) <= std::exchange(active_seek_time_, -kMaxTime) + 1us
              ? -kMaxTime
              : from_clock_time(segment_.time);
      break;
    case GST_EVENT_TAG: {
      GstTagList* tags = nullptr;
      gst_event_parse_tag(event, &tags);
      const std::scoped_lock lock{mutex_};
      auto& merged_tags = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL
                              ? stream_info_.file_tags
                              : stream_info_.tags;
      gst_tag_list_insert(merged_tags.make_writable(), tags, GST_TAG_MERGE_REPLACE);
      break;
    }
    case GST_EVENT_EOS:
      finish_stream();
      break;
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP: {
      const std::scoped_lock lock{mutex_};
      is_flushing_ = GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START;
      if (!is_flushing_) active_seek_time_ = requested_seek_time_;
      is_finished_ = false;
      error_message_.clear();
      queued_packets_.clear();
      queued_bytes_ = 0;
      queue_condition_.notify_all();
      break;
    }
    default:
      break;
  }
}

/// qtdemux expresses edit lists as segments, so `timestamp` is mapped through `segment_`. The
/// segments of other demuxers only report the seek position, and are ignored.
std::optional<Time> Demuxer::to_container_time(GstClockTime timestamp) const {
  if (!GST_CLOCK_TIME_IS_VALID(timestamp)) return {};
  if (container_.family != Container::Family::quicktime) return from_clock_time(timestamp);
  return from_clock_time(timestamp) - from_clock_time(segment_.start) +
         from_clock_time(segment_.time);
}

GstFlowReturn Demuxer::handle_buffer(Buffer buffer) {
  DemuxedPacket packet{.pts = to_container_time(buffer->pts),
                       .dts = to_container_time(buffer->dts)};
  if (container_.family == Container::Family::quicktime) {
    // After a seek past the end of a track, qtdemux outputs its last packets in an empty segment,
    // with incorrect timestamps.
    if (segment_.stop <= segment_.start) return GST_FLOW_OK;
    packet.edit_range = {edit_start_time_, to_container_time(segment_.stop).value_or(kMaxTime)};
    const auto& video_tracks = container_.mp4_metadata.video_tracks;
    if (stream_id_.kind == StreamKind::video && stream_id_.index < std::ssize(video_tracks))
      packet.edit_range.end =
          std::min(packet.edit_range.end, video_tracks[stream_id_.index].edit_list_end_time);
  } else {
    has_packet_loss_ = take_matroska_parse_error() || has_packet_loss_;
    packet.follows_packet_loss =
        !is_segment_start_ && (has_packet_loss_ || GST_BUFFER_IS_DISCONT(buffer.get()));
  }
  is_segment_start_ = has_packet_loss_ = false;
  packet.sample = {caps_, std::move(buffer)};
  return enqueue_packet(std::move(packet));
}

GstFlowReturn Demuxer::enqueue_packet(DemuxedPacket packet) {
  const std::size_t packet_bytes =
      packet.sample.buffer ? gst_buffer_get_size(packet.sample.buffer.get()) : 0;

  std::unique_lock lock{mutex_};
  if (is_flushing_) return GST_FLOW_FLUSHING;
  queued_packets_.push_back(std::move(packet));
  queued_bytes_ += packet_bytes;
  if (queued_packets_.size() >= kBatchPacketCount || queued_bytes_ >= kBatchBytes) {
    queued_bytes_ = kBatchBytes;
    queue_condition_.notify_all();
    queue_condition_.wait(lock, [&] { return queued_packets_.empty(); });
  }
  return is_flushing_ ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

std::optional<DemuxedPacket> Demuxer::read_packet(const std::stop_token& stop_token) {
  if (dequeued_packets_.empty()) {
    std::unique_lock lock{mutex_};
    queue_condition_.wait(lock, stop_token,
                          [&] { return is_finished_ || queued_bytes_ >= kBatchBytes; });
    throw_if_stop_requested(stop_token);
    if (queued_packets_.empty() && !error_message_.empty())
      throw Error{ErrorCode::corrupt_stream, "{}", error_message_};
    if (queued_packets_.empty()) return {};
    dequeued_packets_.swap(queued_packets_);
    queued_bytes_ = 0;
    queue_condition_.notify_all();
  }
  DemuxedPacket packet = std::move(dequeued_packets_.front());
  dequeued_packets_.pop_front();
  return packet;
}

bool Demuxer::seek_to_time(Time container_time) {
  if (!container_.can_seek) return false;
  dequeued_packets_.clear();
  requested_seek_time_ = container_time;
  const auto flags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT |
                                               GST_SEEK_FLAG_SNAP_BEFORE);
  // matroskademux may set its own stop position, and rejects a seek past it unless it is cleared.
  const bool should_clear_stop = container_.family == Container::Family::matroska;
  return gst_pad_push_event(
      sink_pad_.get(),
      gst_event_new_seek(1.0, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET, container_time.count(),
                         should_clear_stop ? GST_SEEK_TYPE_SET : GST_SEEK_TYPE_NONE, -1));
}

StreamInfo Demuxer::get_stream_info() {
  const std::scoped_lock lock{mutex_};
  StreamInfo stream_info = stream_info_;
  if (const auto& track_titles = container_.mp4_metadata.track_titles;
      track_titles.contains(stream_id_)) {
    gst_tag_list_add(stream_info.tags.make_writable(), GST_TAG_MERGE_REPLACE, GST_TAG_TITLE,
                     track_titles.at(stream_id_).c_str(), nullptr);
  }
  // Other containers, such as Ogg, copy the file's title to each stream.
  if (container_.family == Container::Family::other)
    gst_tag_list_remove_tag(stream_info.tags.make_writable(), GST_TAG_TITLE);
  std::ranges::copy(pmt_tracker_.get_unsupported_tracks(),
                    std::back_inserter(stream_info.track_counts.unsupported_tracks));
  return stream_info;
}

std::optional<Time> Demuxer::query_duration() const {
  // qtdemux's duration includes only the fragments that it has read.
  if (container_.family == Container::Family::quicktime) return {};
  gint64 duration_ns = -1;
  if (!gst_pad_peer_query_duration(sink_pad_.get(), GST_FORMAT_TIME, &duration_ns) ||
      duration_ns <= 0)
    return {};
  return Time{duration_ns};
}

}  // namespace medit
