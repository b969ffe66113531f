#include "medit/audio/audio_renderer.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "medit/gstutil/caps.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr std::int64_t kSamplesPerBlock = 4096;
/// The input duration that a decoder needs before a range, for transform overlap, the bit reservoir
/// or convergence.
constexpr Time kPrerollDuration = 200ms;
/// The input duration that decoders and resamplers need after a range to output buffered samples.
constexpr Time kPostrollDuration = 100ms;
/// A timestamp deviation within this limit is rounding error, and the samples stay contiguous.
constexpr Time kMaxTimestampJitter = 4ms;
/// This offset is added to decoder input timestamps, so that priming packets have a positive PTS.
constexpr Time kDecoderTimestampOffset = 1000h;

/// Adds the default channel mask to raw multichannel `caps` that have none. PCM often omits the
/// mask when it has the default channel order, and audioconvert cannot mix unpositioned channels.
Caps add_default_channel_mask(Caps caps) {
  guint64 channel_mask = 0;
  gst_structure_get(get_structure(caps), "channel-mask", GST_TYPE_BITMASK, &channel_mask, nullptr);
  const int channel_count = get_int_field(caps, "channels");
  if (get_media_type(caps) != "audio/x-raw" || channel_mask != 0 || channel_count <= 2) return caps;
  channel_mask = gst_audio_channel_get_fallback_mask(channel_count);
  if (channel_mask == 0 && channel_count < 64) channel_mask = (guint64{1} << channel_count) - 1;
  gst_caps_set_simple(caps.make_writable(), "channel-mask", GST_TYPE_BITMASK, channel_mask,
                      nullptr);
  return caps;
}

/// Corrects demuxer `caps` for a decoder. matroskademux omits framed=true for FLAC, which flacdec
/// requires. It also doubles the sample rate of most AAC streams, even beyond the decoder's limit.
Caps fix_decoder_input_caps(Caps caps) {
  constexpr int kMaxAacSampleRate = 96'000;
  if (get_media_type(caps) == "audio/x-flac")
    gst_caps_set_simple(caps.make_writable(), "framed", G_TYPE_BOOLEAN, TRUE, nullptr);
  if (const int sample_rate = get_int_field(caps, "rate");
      get_media_type(caps) == "audio/mpeg" && sample_rate > kMaxAacSampleRate)
    gst_caps_set_simple(caps.make_writable(), "rate", G_TYPE_INT, sample_rate / 2, nullptr);
  return add_default_channel_mask(caps);
}

/// Returns whether `packet` is the first AAC packet of `track` and decodes to no samples, which can
/// occur in a stream trimmed from a longer one. The decoder would assign its PTS to the next
/// packet, and so shift all subsequent audio earlier.
bool decodes_to_no_samples(Track& track, const Packet& packet) {
  if (packet.pts != track.get_first_keyframe_pts() ||
      !can_intersect_caps(packet.sample.caps, "audio/mpeg, mpegversion={2, 4}"))
    return false;
  bool has_output = false;
  SyncPipeline probe_decoder{
      {.element_specs = track.get_decoder_specs(), .error_code = ErrorCode::corrupt_stream},
      [&](const Sample&) { has_output = true; }};
  Sample packet_copy = packet.sample;
  packet_copy.buffer.make_writable()->pts = to_clock_time(kDecoderTimestampOffset);
  GST_BUFFER_FLAGS(packet_copy.buffer.get()) = 0;
  try {
    probe_decoder.push_sample(std::move(packet_copy));
    probe_decoder.finish_stream();
  } catch (const Error&) {
    return true;
  }
  return !has_output;
}

/// Decodes `source_range` of `track`, extended by kPrerollDuration and kPostrollDuration, to
/// `output_caps`. The PTS of each buffer is its source time plus kDecoderTimestampOffset.
void decode_audio_range(Track& track, TimeRange source_range, const Caps& output_caps,
                        const std::stop_token& stop_token, const SampleCallback& on_sample) {
  std::vector<ElementSpec> element_specs = track.get_decoder_specs();
  element_specs.insert(element_specs.end(), {{"audioconvert"}, {"audioresample"}});
  SyncPipeline decoder{{element_specs, output_caps, ErrorCode::corrupt_stream}, on_sample};
  PacketCursor cursor = track.read_range(
      {source_range.start - kPrerollDuration, source_range.end + kPostrollDuration}, stop_token);
  while (auto packet = cursor.read_packet()) {
    if (source_range.contains(packet->pts)) throw_if_corrupt(*packet);
    if (decodes_to_no_samples(track, *packet)) {
      MEDIT_DEBUG(audio, "skipping the first AAC packet, which decodes to no samples");
      continue;
    }
    GstBuffer* buffer = packet->sample.buffer.make_writable();
    buffer->pts = buffer->dts = packet->is_random_access_point()
                                    ? to_clock_time(packet->pts + kDecoderTimestampOffset)
                                    : GST_CLOCK_TIME_NONE;
    GST_BUFFER_FLAGS(buffer) = 0;
    try {
      decoder.push_sample(
          {fix_decoder_input_caps(packet->sample.caps), std::move(packet->sample.buffer)});
    } catch (const Error& error) {
      if (error.code != ErrorCode::corrupt_stream) throw;
      throw Error{ErrorCode::corrupt_stream, "corrupt audio at {}: {}", format_time(packet->pts),
                  error.what()};
    }
  }
  decoder.finish_stream();
}

/// Returns the decoded caps of `track`, or null if no probed position decodes. The container's caps
/// are insufficient: HE-AAC, for example, decodes to twice the declared sample rate.
Caps probe_decoded_caps(Track& track, Time first_clip_start_time,
                        const std::stop_token& stop_token) {
  Caps decoded_caps;
  for (const Time probe_time : {first_clip_start_time, Time{}, track.get_first_keyframe_pts()}) {
    if (decoded_caps) break;
    decode_audio_range(track, {probe_time, probe_time + 1ns}, parse_caps(kRawAudioCaps), stop_token,
                       [&](const Sample& block) { decoded_caps = block.caps; });
  }
  return decoded_caps;
}

/// Collects the samples of one merged clip into blocks, applies fades and sets timestamps. An
/// offset is a sample index in the output, counted per channel.
class ClipAudioWriter {
 public:
  struct SampleBounds {
    std::int64_t start_offset, end_offset;  // The half-open range of output samples.
    // The offsets of the splice points. An absent splice point is far outside the output range.
    std::int64_t fade_in_start_offset, fade_out_end_offset;
    std::int64_t fade_sample_count;
  };

  ClipAudioWriter(const Caps& caps, const SampleBounds& bounds, const SampleCallback& on_sample)
      : caps_{caps},
        sample_rate_{get_int_field(caps, "rate"), 1},
        channel_count_{get_int_field(caps, "channels")},
        bounds_{bounds},
        block_offset_{bounds.start_offset},
        on_sample_{on_sample} {}

  /// Writes interleaved `samples` at `sample_offset`, and fills any gap before it with silence.
  /// Skips samples that are already written or out of bounds, and returns the subspan that it
  /// writes.
  std::span<const float> write_samples(std::int64_t sample_offset, std::span<const float> samples) {
    write_silence(sample_offset);
    const std::int64_t end_offset =
        std::min(sample_offset + std::ssize(samples) / channel_count_, bounds_.end_offset);
    if (end_offset <= get_write_offset()) return {};
    const auto written_samples =
        samples.first((end_offset - sample_offset) * channel_count_)
            .subspan((get_write_offset() - sample_offset) * channel_count_);
    block_samples_.insert(block_samples_.end(), written_samples.begin(), written_samples.end());
    if (get_write_offset() - block_offset_ >= kSamplesPerBlock) flush_block();
    return written_samples;
  }

  /// Pads the clip with silence to its end offset, and outputs the last block.
  void finish_clip() {
    write_silence(bounds_.end_offset);
    flush_block();
  }

 private:
  [[nodiscard]] std::int64_t get_write_offset() const {
    return block_offset_ + std::ssize(block_samples_) / channel_count_;
  }

  void write_silence(std::int64_t end_offset) {
    end_offset = std::min(end_offset, bounds_.end_offset);
    while (get_write_offset() < end_offset) {
      const std::int64_t sample_count = std::min(end_offset - get_write_offset(), kSamplesPerBlock);
      block_samples_.resize(block_samples_.size() + sample_count * channel_count_);
      if (get_write_offset() - block_offset_ >= kSamplesPerBlock) flush_block();
    }
  }

  /// Applies a raised-cosine gain to the samples of `block_samples_` that are near a splice point.
  void apply_fades() {
    const std::int64_t end_offset = get_write_offset();
    for (std::int64_t sample_offset = block_offset_; sample_offset < end_offset; ++sample_offset) {
      const std::int64_t splice_distance_samples =
          std::min(sample_offset - bounds_.fade_in_start_offset,
                   bounds_.fade_out_end_offset - 1 - sample_offset);
      if (splice_distance_samples >= bounds_.fade_sample_count) continue;
      const double phase = (static_cast<double>(splice_distance_samples) + 0.5) /
                           static_cast<double>(bounds_.fade_sample_count);
      const auto gain = static_cast<float>((1 - std::cos(phase * std::numbers::pi)) / 2);
      for (float& sample_value : std::span{block_samples_}.subspan(
               (sample_offset - block_offset_) * channel_count_, channel_count_)) {
        sample_value *= gain;
      }
    }
  }

  void flush_block() {
    if (block_samples_.empty()) return;
    apply_fades();
    Buffer buffer{
        gst_buffer_new_memdup(block_samples_.data(), block_samples_.size() * sizeof(float))};
    buffer->offset = block_offset_;
    buffer->offset_end = get_write_offset();
    buffer->pts = to_clock_time(sample_rate_.convert_frames_to_time(block_offset_));
    buffer->duration =
        to_clock_time(sample_rate_.convert_frames_to_time(get_write_offset())) - buffer->pts;
    block_offset_ = get_write_offset();
    block_samples_.clear();
    on_sample_({caps_, std::move(buffer)});
  }

  const Caps& caps_;
  FrameRate sample_rate_;
  std::int64_t channel_count_;
  SampleBounds bounds_;
  std::int64_t block_offset_;
  std::vector<float> block_samples_;
  const SampleCallback& on_sample_;
};

/// Returns false if `sample_value` is NaN or its magnitude is at least 1e6. The AAC encoder would
/// drop the packet that contains it, and so shift all subsequent audio earlier.
bool is_valid_sample(float sample_value) {
  constexpr float kMaxAmplitude = 1e6;
  return std::abs(sample_value) < kMaxAmplitude;
}

/// Decodes the audio of `merged_clip` in `output_range` to `output_caps`, and writes it to
/// `writer`.
void decode_clip_audio(Track& track, const Clip& merged_clip, TimeRange output_range,
                       const Caps& output_caps, const std::stop_token& stop_token,
                       ClipAudioWriter& writer) {
  const FrameRate sample_rate{get_int_field(output_caps, "rate"), 1};
  const std::int64_t source_to_output_offset =
      sample_rate.convert_time_to_frames(merged_clip.output_start_time) -
      sample_rate.convert_time_to_frames(merged_clip.source_range.start);
  std::optional<std::int64_t> next_offset;
  const auto write_block = [&](const Sample& block) {
    const MappedBuffer mapped_buffer{block.buffer.get()};
    const std::span samples{reinterpret_cast<const float*>(mapped_buffer.get_bytes().data()),
                            mapped_buffer.get_bytes().size() / sizeof(float)};
    if (GST_BUFFER_PTS_IS_VALID(block.buffer.get())) {
      const std::int64_t pts_offset =
          sample_rate.convert_time_to_frames(from_clock_time(block.buffer->pts) -
                                             kDecoderTimestampOffset) +
          source_to_output_offset;
      if (!next_offset || std::abs(pts_offset - *next_offset) >
                              sample_rate.convert_time_to_frames(kMaxTimestampJitter))
        next_offset = pts_offset;
    }
    if (!next_offset) return;
    const std::span written_samples = writer.write_samples(*next_offset, samples);
    if (const auto invalid_sample = std::ranges::find_if_not(written_samples, is_valid_sample);
        invalid_sample != written_samples.end()) {
      throw Error{
          ErrorCode::corrupt_stream, "corrupt audio at {}: sample value {} is NaN or exceeds ±1e6",
          format_time(sample_rate.convert_frames_to_time(*next_offset - source_to_output_offset)),
          format_number(*invalid_sample)};
    }
    *next_offset += std::ssize(samples) / get_int_field(output_caps, "channels");
  };
  decode_audio_range(track,
                     {merged_clip.to_source_time(output_range.start),
                      merged_clip.to_source_time(output_range.end)},
                     output_caps, stop_token, write_block);
}

/// Returns the decoded caps of track `track_index` in the first clip whose source has that track,
/// or 48 kHz stereo if no source has it.
Caps select_audio_output_caps(EditSession& session, int track_index,
                              const std::stop_token& stop_token) {
  for (const Clip& clip : session.get_timeline().clips) {
    Caps caps = session.visit_clip_source(clip, [&](MediaFile& source) {
      Track* track = source.get_audio_track(track_index, stop_token);
      return track ? probe_decoded_caps(*track, clip.source_range.start, stop_token) : Caps{};
    });
    if (caps) return caps;
  }
  MEDIT_INFO(audio, "no source has a decodable audio track {}; falling back to stereo silence",
             track_index);
  return parse_caps(
      std::format("{}, rate=48000, channels=2, channel-mask=(bitmask)3", kRawAudioCaps).c_str());
}

}  // namespace

void render_audio(EditSession& session, const AudioSettings& settings, TimeRange output_range,
                  const std::stop_token& stop_token, const SampleCallback& on_sample) {
  const Timeline& timeline = session.get_timeline();
  const Caps caps = select_audio_output_caps(session, settings.track_index, stop_token);
  const FrameRate sample_rate{get_int_field(caps, "rate"), 1};
  MEDIT_DEBUG(audio, "rendering track {}: {} Hz, {} channels, fade duration {}",
              settings.track_index, sample_rate.numerator, get_int_field(caps, "channels"),
              format_time(settings.fade_duration));

  // Each offset is derived from the video timeline, so rounding errors do not accumulate.
  for (const Clip& merged_clip : timeline.get_merged_clips(output_range)) {
    const TimeRange clip_range = merged_clip.get_output_range();
    const TimeRange render_range{std::max(clip_range.start, output_range.start),
                                 std::min(clip_range.end, output_range.end)};
    const bool should_fade_in = clip_range.start > 0s;
    const bool should_fade_out =
        clip_range.end < timeline.get_duration() || settings.fade_out_last_clip;
    ClipAudioWriter writer{
        caps,
        {.start_offset = sample_rate.convert_time_to_frames(render_range.start),
         .end_offset = sample_rate.convert_time_to_frames(render_range.end),
         .fade_in_start_offset =
             sample_rate.convert_time_to_frames(should_fade_in ? clip_range.start : -kMaxTime),
         .fade_out_end_offset =
             sample_rate.convert_time_to_frames(should_fade_out ? clip_range.end : 2 * kMaxTime),
         .fade_sample_count = sample_rate.convert_time_to_frames(
             std::min(settings.fade_duration, clip_range.get_duration() / 2))},
        on_sample};
    session.visit_clip_source(merged_clip, [&](MediaFile& source) {
      if (Track* track = source.get_audio_track(settings.track_index, stop_token)) {
        decode_clip_audio(*track, merged_clip, render_range, caps, stop_token, writer);
      } else {
        MEDIT_DEBUG(audio, "cut {}: {} has no audio track {}; writing silence",
                    merged_clip.cut_number, source.get_path(), settings.track_index);
      }
    });
    writer.finish_clip();
  }
}

}  // namespace medit
