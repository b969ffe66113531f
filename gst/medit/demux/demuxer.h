#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>

#include "medit/demux/container.h"
#include "medit/demux/pmt_tracker.h"
#include "medit/gstutil/elements.h"

namespace medit {

/// A packet from the demuxer. Its timestamps are in container time, with any edit list applied.
struct DemuxedPacket {
  Sample sample;
  std::optional<Time> pts, dts;
  /// The range of the packet's edit list entry. A packet outside that range is decoded only as a
  /// reference for other packets.
  TimeRange edit_range{-kMaxTime, kMaxTime};
  bool follows_packet_loss = false;  ///< True if the demuxer skipped data before it.
};

struct StreamInfo {
  Caps caps;
  GstRef<GstTagList> tags{gst_tag_list_new_empty()};
  GstRef<GstTagList> file_tags{gst_tag_list_new_empty()};
  /// For MP4 and QuickTime files, it counts only the tracks of this stream's StreamKind.
  TrackCounts track_counts;
};

/// Reads the packets of one stream from a standard demuxer element, which reads ahead by one batch
/// of packets on its streaming thread.
class Demuxer {
 public:
  Demuxer(const Container& container, StreamId stream_id);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;
  ~Demuxer();

  /// Returns the next packet, or nullopt at the end of the stream or if the stream does not exist.
  /// A subtitle stream also has packets without a buffer, whose `pts` is the demuxer's position.
  [[nodiscard]] std::optional<DemuxedPacket> read_packet(const std::stop_token& stop_token);
  /// Seeks to a keyframe at or before `container_time`, and returns false if the seek fails. A
  /// demuxer without an index may resume at any nearby position.
  [[nodiscard]] bool seek_to_time(Time container_time);
  /// Returns the duration that the container declares, or nullopt if it is unknown.
  [[nodiscard]] std::optional<Time> query_duration() const;

  /// Returns the caps, tags and track counts that the demuxer has reported so far.
  [[nodiscard]] StreamInfo get_stream_info();

 private:
  GstPadProbeReturn on_unselected_pad_data(GstPad* pad, GstPadProbeInfo* probe_info);
  GstFlowReturn enqueue_packet(DemuxedPacket packet);
  void on_pad_added(GstPad* pad);
  void link_stream(GstPad* pad, const Caps& caps);
  void handle_message(GstMessage* message);
  void finish_stream(const std::string& error_message = {});
  GstFlowReturn handle_buffer(Buffer buffer);
  void handle_event(GstEvent* event);
  [[nodiscard]] std::optional<Time> to_container_time(GstClockTime timestamp) const;

  Container container_;
  StreamId stream_id_;

  // These members are accessed only on the streaming thread.
  std::string selected_pad_name_;
  Caps caps_;
  GstSegment segment_{};
  bool is_segment_start_ = true;
  bool has_packet_loss_ = false;
  Time edit_start_time_ = -kMaxTime;
  Time active_seek_time_ = -kMaxTime;  // A flush sets it while that thread is paused.

  std::mutex mutex_;
  std::condition_variable_any queue_condition_;
  std::deque<DemuxedPacket> queued_packets_;
  std::size_t queued_bytes_ = 0;
  StreamInfo stream_info_;
  PmtTracker pmt_tracker_;
  bool is_flushing_ = false;
  bool is_finished_ = false;
  std::string error_message_;

  // These members belong to the thread that calls read_packet().
  std::deque<DemuxedPacket> dequeued_packets_;
  Time requested_seek_time_{};

  GstRef<GstPad> sink_pad_;
  PrivatePipeline pipeline_;
};

}  // namespace medit
