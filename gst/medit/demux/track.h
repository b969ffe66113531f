#pragma once

#include <memory>
#include <mutex>

#include "medit/demux/packet_cursor.h"

namespace medit {

/// Provides thread-safe random access to one stream of a file. Readers share one demuxer if
/// possible, because each demuxer keeps the file's complete sample table in memory.
class Track {
 public:
  /// Opens the video track at `track_index`. Returns null if it does not exist or has no frames.
  [[nodiscard]] static std::unique_ptr<Track> open_video(const Container& container,
                                                         int track_index,
                                                         const std::stop_token& stop_token);
  /// Opens the audio track at `track_index` of the file that contains `video_track`. Returns null
  /// if it does not exist or has no packets.
  [[nodiscard]] static std::unique_ptr<Track> open_audio(const Track& video_track, int track_index,
                                                         const std::stop_token& stop_token);

  /// Returns a cursor over the packets that are required to decode `range`, in source time.
  [[nodiscard]] PacketCursor read_range(TimeRange range, const std::stop_token& stop_token);
  /// Releases the file handle and the demuxer's memory. The next read_range() reopens them.
  void close_demuxer();

  [[nodiscard]] const StreamInfo& get_stream_info() const { return stream_info_; }
  /// Returns the first packet that can be decoded.
  [[nodiscard]] const Sample& get_first_keyframe() const { return first_keyframe_; }
  /// Returns the caps of the first keyframe.
  [[nodiscard]] const Caps& get_caps() const { return first_keyframe_.caps; }
  [[nodiscard]] const TimestampMapper& get_timestamp_mapper() const { return timestamp_mapper_; }
  /// Returns the declared frame rate or, if there is none, an estimate from the first timestamps.
  [[nodiscard]] FrameRate get_frame_rate() const { return frame_rate_; }
  /// Returns whether the container indexes every packet, so that corruption cannot cause the
  /// demuxer to skip one.
  [[nodiscard]] bool has_sample_table() const {
    return container_.family == Container::Family::quicktime;
  }
  /// Returns false if every read starts at the beginning of the file.
  [[nodiscard]] bool can_seek() const { return container_.can_seek; }
  /// Returns the PTS of the first decodable packet, in source time.
  [[nodiscard]] Time get_first_keyframe_pts() const { return first_keyframe_pts_; }
  /// Returns the elements that decode the track with `thread_count` threads. They are configured to
  /// fail at the first error.
  [[nodiscard]] std::vector<ElementSpec> get_decoder_specs(unsigned thread_count = 1);

 private:
  Track(Container container, StreamId stream_id)
      : container_{std::move(container)}, stream_id_{stream_id} {}
  void reopen_stream();

  /// Reopens the stream, and returns the packets from its first keyframe that contain the first
  /// displayed frames. Their buffers are released.
  std::vector<Packet> read_initial_packets(const std::stop_token& stop_token);

  Container container_;
  StreamId stream_id_;
  StreamInfo stream_info_;
  Sample first_keyframe_;
  TimestampMapper timestamp_mapper_;
  FrameRate frame_rate_;
  Time first_keyframe_pts_{};
  /// The PTS minus the DTS of the first packet if frames are timed by their DTS, and otherwise 0.
  Time reorder_delay_{};
  Time declared_duration_ = kMaxTime;

  std::mutex mutex_;
  std::unique_ptr<PacketStream> stream_;
  std::vector<ElementSpec> decoder_specs_;
};

}  // namespace medit
