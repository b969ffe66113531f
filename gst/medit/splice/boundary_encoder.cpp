#include "medit/splice/boundary_encoder.h"

#include <algorithm>
#include <format>
#include <map>

#include "medit/decode/frame_decoder.h"
#include "medit/util/log.h"

namespace medit {

namespace {

/// Wraps `on_sample` to throw if a packet's PTS is less than its predecessor's. Output timestamps
/// are assigned by packet index, so reordered frames would be displayed in the wrong order.
SampleCallback make_pts_order_validator(const SampleCallback& on_sample) {
  return [on_sample, previous_pts = GstClockTime{0}](Sample packet) mutable {
    const GstClockTime pts = packet.buffer->pts;
    if (GST_CLOCK_TIME_IS_VALID(pts)) {
      if (pts < previous_pts) {
        throw Error{ErrorCode::encode_failed,
                    "the encoder reorders frames (PTS {} follows {}); disable its B-frames",
                    format_time(from_clock_time(pts)), format_time(from_clock_time(previous_pts))};
      }
      previous_pts = pts;
    }
    on_sample(std::move(packet));
  };
}

}  // namespace

/// Converts and encodes consecutive frames with a new encoder, so the first packet is a keyframe.
class BoundaryEncoder::ChunkEncoder {
 public:
  ChunkEncoder(const BoundaryEncoder& boundary_encoder, const SampleCallback& on_sample)
      : frame_rate_{boundary_encoder.frame_rate_},
        pipeline_{{boundary_encoder.pipeline_spec_.element_specs,
                   boundary_encoder.pipeline_spec_.output_caps, ErrorCode::encode_failed},
                  make_pts_order_validator(on_sample)},
        converter_{boundary_encoder.config_.encoder_settings.raw_caps,
                   boundary_encoder.config_.should_apply_orientation
                       ? boundary_encoder.source_.get_video_metadata().orientation
                       : kIdentityOrientation,
                   [this](Sample frame) { encode_frame(std::move(frame)); }} {}

  void push_frame(Sample frame) { converter_.push_frame(std::move(frame)); }
  void drain_encoder() { pipeline_.finish_stream(); }

 private:
  void encode_frame(Sample frame) {
    GstBuffer* buffer = frame.buffer.make_writable();
    buffer->pts = to_clock_time(frame_rate_.convert_frames_to_time(frame_count_++));
    buffer->duration = to_clock_time(frame_rate_.convert_frames_to_time(1));
    pipeline_.push_sample(std::move(frame));
  }

  FrameRate frame_rate_;
  std::int64_t frame_count_ = 0;
  SyncPipeline pipeline_;
  VideoConverter converter_;
};

BoundaryEncoder::BoundaryEncoder(const SpliceConfig& config, MediaFile& source,
                                 FrameRate frame_rate, unsigned thread_count)
    : config_{config}, source_{source}, frame_rate_{frame_rate}, thread_count_{thread_count} {
  EncoderSettings encoder_settings = config.encoder_settings;
  encoder_settings.thread_count = thread_count;
  pipeline_spec_ = config.encoder_override ? config.encoder_override->pipeline_spec
                                           : config.splicer->make_encoder_spec(encoder_settings);
}

Sample BoundaryEncoder::encode_keyframe(Sample frame) const {
  for (const ElementSpec& element_spec : pipeline_spec_.element_specs) {
    MEDIT_INFO(splice, "{} encoder pipeline ({}): element {}, properties {}", config_.codec->name,
               config_.encoder_override ? "override" : "default", element_spec.factory_name,
               element_spec.properties);
  }
  Sample keyframe;
  ChunkEncoder encoder{*this, [&](Sample packet) { keyframe = std::move(packet); }};
  encoder.push_frame(std::move(frame));
  encoder.drain_encoder();
  if (!keyframe.buffer) {
    throw Error{ErrorCode::encode_failed, "the {} encoder produced no packet for the first frame",
                config_.codec->name};
  }
  return keyframe;
}

/// Returns a key that covers every input on which the packets of `chunk_range` depend.
std::string BoundaryEncoder::make_cache_key(TimeRange chunk_range) const {
  std::string cache_key = std::format(
      "{} {} {} {} {} {}", static_cast<const void*>(&source_), chunk_range.start.count(),
      chunk_range.end.count(), config_.should_apply_orientation,
      take_string(gst_caps_to_string(config_.encoder_settings.raw_caps.get())),
      take_string(gst_caps_to_string(pipeline_spec_.output_caps.get())));
  for (const ElementSpec& element_spec : pipeline_spec_.element_specs)
    cache_key += std::format(" {} {}", element_spec.factory_name, element_spec.properties);
  return cache_key;
}

void BoundaryEncoder::encode_segments(std::span<const TimeRange> segment_ranges,
                                      RenderCache& render_cache, const std::stop_token& stop_token,
                                      const SampleCallback& on_sample) const {
  std::vector<Chunk> chunks;
  for (const TimeRange segment_range : segment_ranges) {
    for (const TimeRange chunk_range :
         render_cache.split_segment(segment_range, source_, stop_token)) {
      const std::vector<Sample>* cached_packets =
          render_cache.find_chunk(make_cache_key(chunk_range));
      MEDIT_DEBUG(splice, "render cache {}: chunk [{}, {}) of {}", cached_packets ? "hit" : "miss",
                  format_time(chunk_range.start), format_time(chunk_range.end), source_.get_path());
      chunks.push_back({chunk_range, cached_packets ? *cached_packets : std::vector<Sample>{},
                        cached_packets != nullptr});
    }
  }
  auto output_chunk = chunks.begin();
  const auto emit_pending_packets = [&] {
    for (; output_chunk != chunks.end(); ++output_chunk) {
      std::ranges::for_each(std::exchange(output_chunk->pending_packets, {}), on_sample);
      if (!output_chunk->is_complete) return;
    }
  };
  emit_pending_packets();
  encode_uncached_chunks(chunks, render_cache, stop_token, emit_pending_packets);
}

/// Encodes the incomplete `chunks` in source order, so that one decoding pass covers all of them.
/// Calls `on_progress` after each packet and after each chunk.
void BoundaryEncoder::encode_uncached_chunks(std::vector<Chunk>& chunks, RenderCache& render_cache,
                                             const std::stop_token& stop_token,
                                             const std::function<void()>& on_progress) const {
  std::map<Time, Chunk*> remaining_chunks;
  for (Chunk& chunk : chunks) {
    if (!chunk.is_complete) remaining_chunks[chunk.source_range.start] = &chunk;
  }
  if (remaining_chunks.empty()) return;
  std::vector<TimeRange> source_ranges;
  source_ranges.reserve(remaining_chunks.size());
  for (const auto& [start_time, chunk] : remaining_chunks)
    source_ranges.push_back(chunk->source_range);

  const auto get_current_chunk = [&]() -> Chunk& { return *remaining_chunks.begin()->second; };
  std::optional<ChunkEncoder> encoder;
  std::vector<Sample> packets_to_cache;
  bool has_cache_space = true;
  const auto on_packet = [&](Sample packet) {
    has_cache_space = render_cache.try_reserve_space(packet);
    if (has_cache_space) packets_to_cache.push_back(packet);
    get_current_chunk().pending_packets.push_back(std::move(packet));
    on_progress();
  };
  const auto finish_chunk = [&] {
    if (encoder) encoder->drain_encoder();
    encoder.reset();
    if (has_cache_space) {
      render_cache.store_chunk(make_cache_key(get_current_chunk().source_range),
                               std::exchange(packets_to_cache, {}));
    }
    get_current_chunk().is_complete = true;
    remaining_chunks.erase(remaining_chunks.begin());
    on_progress();
  };
  decode_frames(source_.get_video_track(), source_ranges, thread_count_, stop_token,
                [&](Time pts, Sample frame) {
                  while (pts >= get_current_chunk().source_range.end) finish_chunk();
                  if (!encoder) encoder.emplace(*this, on_packet);
                  encoder->push_frame(std::move(frame));
                });
  while (!remaining_chunks.empty()) finish_chunk();
}

}  // namespace medit
