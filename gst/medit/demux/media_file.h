#pragma once

#include <map>
#include <memory>

#include "medit/demux/subtitle_track.h"
#include "medit/demux/track.h"
#include "medit/timeline/timeline.h"

namespace medit {

/// Provides thread-safe random access to the tracks of a video file. Only the constructor's errors
/// include the path; wrap other calls in with_error_context() to add it.
class MediaFile {
 public:
  MediaFile(const std::string& file_path, int video_track_index, const std::stop_token& stop_token);

  [[nodiscard]] const std::string& get_path() const { return container_.path; }
  [[nodiscard]] const TrackCounts& get_track_counts() const { return track_counts_; }
  [[nodiscard]] Track& get_video_track() { return *video_track_; }
  /// Returns the audio track at `track_index`, or null if it does not exist or is empty.
  [[nodiscard]] Track* get_audio_track(int track_index, const std::stop_token& stop_token);
  /// Opens a reader for the subtitle track at `track_index`. Returns null if it does not exist.
  [[nodiscard]] std::unique_ptr<SubtitleTrack> open_subtitles(int track_index,
                                                              const std::stop_token& stop_token);
  /// Returns the metadata of the audio or subtitle stream `stream_id`. The caps are null if the
  /// stream does not exist.
  [[nodiscard]] StreamInfo get_stream_info(StreamId stream_id, const std::stop_token& stop_token);

  /// Returns the orientation, timescale and HDR metadata that an MP4 or QuickTime container
  /// declares for the video track, or default values for other containers.
  [[nodiscard]] const Mp4Metadata::Video& get_video_metadata() const { return video_metadata_; }
  [[nodiscard]] StartTimecode get_start_timecode() const;
  /// Returns an MP4 timescale, in ticks per second, that can represent the frames' timestamps.
  [[nodiscard]] unsigned get_mp4_timescale() const;

  /// Returns the frame that is displayed at `time`, or the last frame if `time` is past the end.
  [[nodiscard]] FrameLocation find_frame(Time time, const std::stop_token& stop_token);
  /// Returns the end time of the last frame.
  [[nodiscard]] Time get_duration(const std::stop_token& stop_token) {
    return find_frame(kMaxTime, stop_token).display_range.end;
  }
  /// Releases the file handle and the demuxer of each track. The next read reopens them.
  void close_demuxers();

 private:
  Container container_;
  TrackCounts track_counts_;
  Mp4Metadata::Video video_metadata_;
  std::unique_ptr<Track> video_track_;
  std::mutex mutex_;
  std::map<int, std::unique_ptr<Track>> audio_tracks_;  // Each track is opened on first use.
  std::map<int, StreamInfo> subtitle_stream_infos_;
};

/// Throws ErrorCode::corrupt_stream if the demuxer or the parser marked `packet` as corrupt.
void throw_if_corrupt(const Packet& packet);

}  // namespace medit
