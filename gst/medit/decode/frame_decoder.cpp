#include "medit/decode/frame_decoder.h"

#include <algorithm>
#include <set>

#include "medit/demux/decode_error_monitor.h"
#include "medit/demux/media_file.h"
#include "medit/gstutil/caps.h"
#include "medit/gstutil/sync_pipeline.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// Returns the caps that identify the GstReferenceTimestampMeta in which each packet's index passes
/// through the decoder. The PTS cannot identify a frame, because decoders alter timestamps that are
/// out of order.
GstCaps* get_packet_index_caps() {
  static GstCaps* const reference_caps = [] {
    GstCaps* caps = gst_caps_new_empty_simple("timestamp/x-medit-packet");
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    return caps;
  }();
  return reference_caps;
}

std::optional<std::size_t> take_packet_index(Buffer& frame) {
  auto* meta =
      gst_buffer_get_reference_timestamp_meta(frame.make_writable(), get_packet_index_caps());
  if (!meta) return {};
  const std::size_t packet_index = meta->timestamp;
  gst_buffer_remove_meta(frame.get(), &meta->parent);
  return packet_index;
}

/// Returns whether decoding that starts at `packet` requires push_keyframe_with_retry(). At an open
/// GOP, FFmpeg's H.264 decoder synthesises the missing reference frames. gst-libav 1.22.0 fails on
/// them and rejects the keyframe. Only a single-threaded decoder reports that synchronously.
bool is_h264_open_gop_start(const Packet& packet) {
  return packet.parsed_info.random_access_type != RandomAccessType::closed_gop &&
         get_media_type(packet.sample.caps) == "video/x-h264";
}

class FrameDecoder {
 public:
  FrameDecoder(Track& video_track, unsigned thread_count, const FrameCallback& on_frame)
      : has_pts_{video_track.get_timestamp_mapper().has_pts},
        is_multithreaded_{thread_count > 1},
        frame_duration_{video_track.get_frame_rate().convert_frames_to_time(1)},
        on_frame_{on_frame},
        pipeline_{{.element_specs = video_track.get_decoder_specs(thread_count),
                   .output_caps = parse_caps("video/x-raw"),
                   .error_code = ErrorCode::corrupt_stream},
                  [this](Sample frame) { on_decoded_frame(std::move(frame)); }} {}

  void decode_packet(Packet packet, bool is_selected) {
    if (has_pts_ && !is_selected && !packet.parsed_info.is_reference && packet.parsed_info.is_frame)
      return;
    throw_if_corrupt(packet);
    if (is_selected) pending_frame_times_.insert(packet.pts);

    GstBuffer* buffer = packet.sample.buffer.make_writable();
    buffer->pts = buffer->dts = GST_CLOCK_TIME_NONE;
    buffer->duration = to_clock_time(frame_duration_);
    GST_BUFFER_FLAGS(buffer) =
        packet.is_random_access_point() || pushed_packets_.empty() ? 0 : GST_BUFFER_FLAG_DELTA_UNIT;
    gst_buffer_add_reference_timestamp_meta(buffer, get_packet_index_caps(), pushed_packets_.size(),
                                            GST_CLOCK_TIME_NONE);
    pushed_packets_.push_back({.pts = packet.pts,
                               .random_access_type = packet.parsed_info.random_access_type,
                               .is_displayed = packet.is_displayed});
    run_decode_step([&] {
      pushed_packets_.size() == 1 && is_h264_open_gop_start(packet)
          ? push_keyframe_with_retry(packet.sample)
          : pipeline_.push_sample(std::move(packet.sample));
    });
  }

  void finish_decoding() {
    run_decode_step([&] { pipeline_.finish_stream(); });
    repeat_last_frame(Time::max());
    if (!pending_frame_times_.empty())
      throw_corruption_error(*pending_frame_times_.begin(), "the decoder did not output the frame");
  }

 private:
  [[noreturn]] static void throw_corruption_error(Time pts, std::string_view cause) {
    throw Error{ErrorCode::corrupt_stream, "corrupt data at {}: {}", format_time(pts), cause};
  }

  /// Pushes `keyframe`, and retries up to 16 times, the maximum number of H.264 reference frames.
  /// Each failure advances the decoder past at least one missing reference frame.
  void push_keyframe_with_retry(const Sample& keyframe) {
    constexpr int kMaxRetryCount = 16;
    for (int retry_count = 0;; ++retry_count) {
      try {
        error_monitor_ = {};
        pipeline_.push_sample(keyframe);
        return;
      } catch (const Error& error) {
        if (error.code != ErrorCode::corrupt_stream || retry_count == kMaxRetryCount) throw;
        MEDIT_DEBUG(decode, "retrying the open-GOP keyframe at {} (retry {} of {}): {}",
                    format_time(pushed_packets_.back().pts), retry_count + 1, kMaxRetryCount,
                    error.what());
      }
    }
  }

  /// Calls `decode_step`, throws if the decoder reported an error, and outputs the decoded frames.
  void run_decode_step(const std::function<void()>& decode_step) {
    const Time pts = pushed_packets_.empty() ? 0s : pushed_packets_.back().pts;
    try {
      decode_step();
    } catch (const Error& error) {
      if (error.code != ErrorCode::corrupt_stream) throw;
      throw_corruption_error(pts, error.what());
    }
    if (is_multithreaded_ ? error_monitor_.has_process_error() : error_monitor_.has_thread_error())
      throw_corruption_error(pts, "the decoder reported bitstream errors");
    for (Sample& frame : std::exchange(decoded_frames_, {})) output_frame(std::move(frame));
  }

  void on_decoded_frame(Sample frame) { decoded_frames_.push_back(std::move(frame)); }

  void output_frame(Sample frame) {
    std::optional<std::size_t> packet_index = take_packet_index(frame.buffer);
    if (packet_index && !has_pts_) packet_index = advance_display_index(*packet_index);
    if (!packet_index || *packet_index >= pushed_packets_.size()) return;
    const PacketInfo& packet = pushed_packets_[*packet_index];
    if (packet.is_displayed) repeat_last_frame(packet.pts);
    if (!has_pts_) last_frame_ = frame;
    if (!packet.is_displayed || !pending_frame_times_.contains(packet.pts)) return;

    if (packet.pts != *pending_frame_times_.begin()) {
      throw_corruption_error(
          *pending_frame_times_.begin(),
          "the decoder did not output the frame, or its timestamp is out of order");
    }
    if (GST_BUFFER_FLAG_IS_SET(frame.buffer.get(), GST_BUFFER_FLAG_CORRUPTED)) {
      throw_corruption_error(packet.pts, "the decoder flagged the frame as corrupt");
    }
    pending_frame_times_.erase(packet.pts);
    on_frame_(packet.pts, std::move(frame));
  }

  /// Returns the display-order index of the frame decoded from `packet_index`, in a stream without
  /// PTS. A keyframe is displayed after all the packets up to its last leading picture, so it
  /// resynchronises the index if the decoder dropped frames.
  std::size_t advance_display_index(std::size_t packet_index) {
    max_output_packet_index_ = std::max(max_output_packet_index_, packet_index);
    display_index_ = pushed_packets_[packet_index].random_access_type != RandomAccessType::none
                         ? max_output_packet_index_
                         : display_index_ + 1;
    return display_index_;
  }

  /// Outputs the last frame again for each pending PTS before `end_time`. A stream without PTS may
  /// contain packets that only repeat the previous frame.
  void repeat_last_frame(Time end_time) {
    while (last_frame_.buffer && !pending_frame_times_.empty() &&
           *pending_frame_times_.begin() < end_time) {
      on_frame_(pending_frame_times_.extract(pending_frame_times_.begin()).value(), last_frame_);
    }
  }

  bool has_pts_;
  bool is_multithreaded_;
  Time frame_duration_;
  const FrameCallback& on_frame_;
  std::vector<PacketInfo> pushed_packets_;  // In decode order.
  std::set<Time> pending_frame_times_;
  std::vector<Sample> decoded_frames_;
  std::size_t max_output_packet_index_ = 0;
  std::size_t display_index_ = 0;
  Sample last_frame_;
  SyncPipeline pipeline_;
  DecodeErrorMonitor error_monitor_;
};

/// Returns the range of packets to read in order to decode `range`. In a stream without PTS, a
/// frame's packet may be up to kMaxReorderDepth packets outside `range`, and the display index is
/// correct only from the second keyframe onwards.
TimeRange compute_read_range(Track& video_track, TimeRange range,
                             const std::stop_token& stop_token) {
  constexpr int kMaxReorderDepth = 16;
  if (video_track.get_timestamp_mapper().has_pts) return range;
  const Time reorder_margin = video_track.get_frame_rate().convert_frames_to_time(kMaxReorderDepth);
  const Time earliest_time = std::max<Time>(range.start - reorder_margin, 0s);
  const auto keyframe =
      video_track.read_range({earliest_time, earliest_time + 1ns}, stop_token).read_packet();
  return {std::max<Time>(keyframe ? keyframe->pts - 1ns : earliest_time, 0s),
          range.end + reorder_margin};
}

/// Selects the frames whose PTS is in any of `ranges`, which are sorted and disjoint.
struct FrameSelection {
  std::vector<TimeRange> ranges;
  std::size_t frame_count = 0;  ///< The number of selected frames, or 0 if it is unknown.

  [[nodiscard]] TimeRange get_bounding_range() const {
    return {ranges.front().start, ranges.back().end};
  }
  [[nodiscard]] bool contains_packet(const Packet& packet) const {
    const auto range = std::ranges::upper_bound(ranges, packet.pts, {}, &TimeRange::end);
    return range != ranges.end() && packet.is_displayed_during(*range);
  }
};

void decode_selection(PacketCursor& cursor, Packet first_packet, const FrameSelection& selection,
                      bool has_pts, FrameDecoder& decoder) {
  std::size_t selected_frame_count = 0;
  for (std::optional packet{std::move(first_packet)}; packet; packet = cursor.read_packet()) {
    if (has_pts && selected_frame_count > 0 && selected_frame_count == selection.frame_count &&
        packet->parsed_info.is_frame)
      return;
    const bool is_selected = selection.contains_packet(*packet);
    selected_frame_count += is_selected ? 1 : 0;
    decoder.decode_packet(*std::move(packet), is_selected);
  }
}

/// Decodes the frames of `selections`. Creating a decoder is expensive, so it is reused for the
/// next selection if that starts at a closed GOP.
void decode_selections(Track& video_track, std::span<const FrameSelection> selections,
                       unsigned thread_count, const std::stop_token& stop_token,
                       const FrameCallback& on_frame) {
  const bool has_pts = video_track.get_timestamp_mapper().has_pts;
  std::unique_ptr<FrameDecoder> decoder;

  const auto close_decoder = [&] {
    if (!decoder) return;
    decoder->finish_decoding();
    decoder.reset();
  };
  for (const FrameSelection& selection : selections) {
    PacketCursor cursor = video_track.read_range(
        compute_read_range(video_track, selection.get_bounding_range(), stop_token), stop_token);
    std::optional<Packet> first_packet = cursor.read_packet();
    if (!first_packet) continue;
    if (first_packet->parsed_info.random_access_type != RandomAccessType::closed_gop || !has_pts)
      close_decoder();
    if (!decoder) {
      if (const auto prepend_encoder_sei = find_codec(video_track.get_caps()).prepend_encoder_sei)
        first_packet->sample.buffer =
            prepend_encoder_sei(video_track.get_first_keyframe(), first_packet->sample);
      decoder = std::make_unique<FrameDecoder>(
          video_track, is_h264_open_gop_start(*first_packet) ? 1 : thread_count, on_frame);
    }
    decode_selection(cursor, *std::move(first_packet), selection, has_pts, *decoder);
  }
  close_decoder();
}

/// Decodes `selections`, and retries with one thread if multithreaded decoding reports corruption.
/// An error logged on an internal thread may belong to any decoder, and multithreaded gst-libav
/// 1.28 can drop a frame. The retry confirms the corruption or outputs the remaining frames.
void decode_with_fallback(Track& video_track, std::span<const FrameSelection> selections,
                          unsigned thread_count, const std::stop_token& stop_token,
                          const FrameCallback& on_frame) {
  Time last_output_pts = Time::min();
  const FrameCallback emit_new_frame = [&](Time pts, Sample frame) {
    if (pts > last_output_pts) on_frame(last_output_pts = pts, std::move(frame));
  };
  try {
    decode_selections(video_track, selections, thread_count, stop_token, emit_new_frame);
  } catch (const Error& error) {
    if (thread_count == 1 || error.code != ErrorCode::corrupt_stream) throw;
    MEDIT_INFO(decode, "decoding with {} threads failed; retrying with 1 thread: {}", thread_count,
               error.what());
    decode_selections(video_track, selections, 1, stop_token, emit_new_frame);
  }
}

}  // namespace

void decode_frames(Track& video_track, TimeRange range, unsigned thread_count,
                   const std::stop_token& stop_token, const FrameCallback& on_frame) {
  decode_frames(video_track, std::array{range}, thread_count, stop_token, on_frame);
}

void decode_frames(Track& video_track, std::span<const TimeRange> ranges, unsigned thread_count,
                   const std::stop_token& stop_token, const FrameCallback& on_frame) {
  decode_with_fallback(video_track, std::array{FrameSelection{{ranges.begin(), ranges.end()}}},
                       thread_count, stop_token, on_frame);
}

void decode_samples(Track& video_track, std::span<const SampleRun> runs, unsigned thread_count,
                    const std::stop_token& stop_token, const FrameCallback& on_frame) {
  std::vector<FrameSelection> selections;
  for (const SampleRun& run : runs) {
    FrameSelection& selection =
        selections.emplace_back(FrameSelection{.frame_count = run.frame_times.size()});
    for (const Time frame_time : run.frame_times)
      selection.ranges.push_back({frame_time, frame_time + 1ns});
  }
  decode_with_fallback(video_track, selections, thread_count, stop_token, on_frame);
}

}  // namespace medit
