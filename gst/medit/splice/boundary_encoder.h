#pragma once

#include "medit/splice/splice_config.h"

namespace medit {

/// Re-encodes the boundary segments of one source: the frames that cannot be stream-copied.
class BoundaryEncoder {
 public:
  BoundaryEncoder(const SpliceConfig& config, MediaFile& source, FrameRate frame_rate,
                  unsigned thread_count);

  /// Encodes `frame` as a keyframe, from which the caller extracts the encoder's parameter sets.
  [[nodiscard]] Sample encode_keyframe(Sample frame) const;
  /// Passes the encoded packets of each of `segment_ranges` to `on_sample`, in order. A range holds
  /// source PTS values. Chunks that are in `render_cache` are reused, and the others are added to
  /// it.
  void encode_segments(std::span<const TimeRange> segment_ranges, RenderCache& render_cache,
                       const std::stop_token& stop_token, const SampleCallback& on_sample) const;

 private:
  class ChunkEncoder;
  /// A range of a segment that starts with a keyframe and is cached as one unit.
  struct Chunk {
    TimeRange source_range;
    std::vector<Sample> pending_packets;  // The packets not yet passed to the callback.
    bool is_complete = false;
  };

  [[nodiscard]] std::string make_cache_key(TimeRange chunk_range) const;
  void encode_uncached_chunks(std::vector<Chunk>& chunks, RenderCache& render_cache,
                              const std::stop_token& stop_token,
                              const std::function<void()>& on_progress) const;

  const SpliceConfig& config_;
  MediaFile& source_;
  FrameRate frame_rate_;
  unsigned thread_count_;
  EncoderPipelineSpec pipeline_spec_;
};

}  // namespace medit
