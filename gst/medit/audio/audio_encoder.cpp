#include "medit/audio/audio_encoder.h"

#include <gst/base/gstadapter.h>
#include <gst/pbutils/codec-utils.h>

#include <array>
#include <format>
#include <utility>

#include "medit/gstutil/caps.h"
#include "medit/gstutil/ordered_pool.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// The buffer limit fits minutes of encoded audio, so that encoding continues while the muxer waits
/// for video.
constexpr std::size_t kMaxBufferedBytes = 4 << 20;
constexpr int kAacSamplesPerPacket = 1024;
constexpr FrameRate kOpusPacketRate{50};
constexpr int kMaxAacChannelCount = 6;

constexpr const char* kAacCaps = "audio/mpeg, mpegversion=4, stream-format=raw, framed=true";
constexpr const char* kOpusCaps = "audio/x-opus";

enum class AudioCodec : std::uint8_t { aac, opus };

/// Returns the target bitrate for `raw_caps` at `quality`, in bits per second.
int compute_bitrate(const Caps& raw_caps, EncoderQuality quality) {
  constexpr std::array kChannelBitrates{48'000, 64'000, 96'000, 128'000};
  constexpr int kMaxBitsPerSample = 4;
  const int channel_bitrate = std::min(kChannelBitrates.at(std::to_underlying(quality)),
                                       get_int_field(raw_caps, "rate") * kMaxBitsPerSample);
  return channel_bitrate * std::min(get_int_field(raw_caps, "channels"), kMaxAacChannelCount);
}

ElementSpec make_aac_encoder_spec(const Caps& raw_caps, EncoderQuality quality) {
  // By default, gst-libav forces mid/side coding in every band, which degrades channel separation.
  return {"avenc_aac",
          {{"bitrate", std::to_string(compute_bitrate(raw_caps, quality))},
           {"aac-ms", "false"},
           {"aac-coder", quality >= EncoderQuality::high ? "twoloop" : "fast"}}};
}

ElementSpec make_opus_encoder_spec(const Caps& raw_caps, EncoderQuality quality) {
  constexpr int kMaxBitrate = 650'000;
  return {"opusenc",
          {{"bitrate", std::to_string(std::min(compute_bitrate(raw_caps, quality), kMaxBitrate))}}};
}

ElementSpec make_audio_encoder_spec(const Caps& raw_caps, AudioCodec codec,
                                    EncoderQuality quality) {
  return codec == AudioCodec::aac ? make_aac_encoder_spec(raw_caps, quality)
                                  : make_opus_encoder_spec(raw_caps, quality);
}

/// Returns the GStreamer channel index of each channel in Opus header order, or an empty vector if
/// `channel_count` needs no explicit mapping. opusenc reorders the layouts with 5, 7 and 8 channels
/// incorrectly, so their channels are passed to it unpositioned.
std::vector<int> get_opus_channel_mapping(int channel_count) {
  if (channel_count == 5) return {0, 2, 1, 3, 4};
  if (channel_count == 7) return {0, 2, 1, 5, 6, 4, 3};
  if (channel_count == 8) return {0, 2, 1, 6, 7, 4, 5, 3};
  return {};
}

bool has_explicit_channel_mapping(const Caps& raw_caps, AudioCodec codec) {
  return codec == AudioCodec::opus &&
         !get_opus_channel_mapping(get_int_field(raw_caps, "channels")).empty();
}

int get_output_channel_count(const Caps& raw_caps, AudioCodec codec) {
  const int channel_count = get_int_field(raw_caps, "channels");
  return has_explicit_channel_mapping(raw_caps, codec)
             ? channel_count
             : std::min(channel_count, kMaxAacChannelCount);
}

Caps clear_channel_mask(Caps raw_caps) {
  gst_caps_set_simple(raw_caps.make_writable(), "channel-mask", GST_TYPE_BITMASK, guint64{0},
                      nullptr);
  return raw_caps;
}

/// Returns opusenc's `caps` with any explicit channel mapping and without the stream header, whose
/// pre-skip field would make a player discard the priming samples a second time.
Caps make_opus_output_caps(Caps caps) {
  remove_field(caps, "streamheader");
  const int channel_count = get_int_field(caps, "channels");
  const std::vector<int> channel_mapping = get_opus_channel_mapping(channel_count);
  if (channel_mapping.empty()) return caps;
  return Caps{gst_codec_utils_opus_create_caps(
      get_int_field(caps, "rate"), channel_count, 1, channel_count, 0,
      Bytes{channel_mapping.begin(), channel_mapping.end()}.data())};
}

/// Describes the chunk of the audio stream that one encoder instance processes.
struct AudioChunk {
  std::int64_t first_packet_index = 0;  ///< The encoder's input starts at this output packet.
  TimeRange output_range;               ///< Packets that start outside this range are dropped.
};

/// Wraps `on_sample` to drop header packets and packets outside the output range of `chunk`, and to
/// assign timestamps by packet index. The encoder's first packet holds priming samples and is
/// always dropped, because no standard muxer can signal priming in a way that all players support.
SampleCallback make_packet_trimmer(AudioCodec codec, const AudioChunk& chunk,
                                   const SampleCallback& on_sample) {
  return
      [is_aac = codec == AudioCodec::aac, chunk, &on_sample,
       packet_index = chunk.first_packet_index - 1, caps = Caps{}](const Sample& packet) mutable {
        if (GST_BUFFER_FLAG_IS_SET(packet.buffer.get(), GST_BUFFER_FLAG_HEADER)) return;
        // mpegtsmux requires a field of kAacCaps that the AAC encoder omits.
        if (!caps) {
          caps = is_aac ? Caps{gst_caps_intersect(packet.caps.get(), parse_caps(kAacCaps).get())}
                        : make_opus_output_caps(packet.caps);
        }
        const FrameRate packet_rate =
            is_aac ? FrameRate{get_int_field(caps, "rate"), kAacSamplesPerPacket} : kOpusPacketRate;
        const Time pts = packet_rate.convert_frames_to_time(packet_index);
        const Time next_pts = packet_rate.convert_frames_to_time(++packet_index);
        if (!chunk.output_range.contains(pts)) return;
        Buffer buffer{gst_buffer_copy_region(packet.buffer.get(), GST_BUFFER_COPY_MEMORY, 0, -1)};
        buffer->pts = buffer->dts = to_clock_time(pts);
        buffer->duration = to_clock_time(next_pts - pts);
        on_sample({caps, std::move(buffer)});
      };
}

/// Returns silence in `raw_caps` that extends the Opus priming samples to exactly one packet.
Sample make_opus_padding(const Caps& raw_caps) {
  constexpr Time kPrimingDuration = 6500us;
  const Time padding_duration = kOpusPacketRate.convert_frames_to_time(1) - kPrimingDuration;
  const auto sample_count =
      FrameRate{get_int_field(raw_caps, "rate")}.convert_time_to_frames(padding_duration) *
      get_int_field(raw_caps, "channels");
  Buffer silence_buffer = make_buffer(Bytes(sample_count * sizeof(float)));
  silence_buffer->pts = 0;
  return {raw_caps, std::move(silence_buffer)};
}

class AudioEncoder {
 public:
  virtual ~AudioEncoder() = default;
  virtual void push_block(Buffer block) = 0;
  /// Ends the stream, and outputs the remaining packets.
  virtual void finish_stream() = 0;
};

/// Encodes one AudioChunk on the calling thread.
class SerialEncoder final : public AudioEncoder {
 public:
  SerialEncoder(const Caps& raw_caps, AudioCodec codec, EncoderQuality quality,
                const AudioChunk& chunk, const SampleCallback& on_sample)
      : input_caps_{has_explicit_channel_mapping(raw_caps, codec) ? clear_channel_mask(raw_caps)
                                                                  : raw_caps},
        pipeline_{
            {.element_specs = {{"audioconvert"},
                               {"audioresample"},
                               make_audio_encoder_spec(raw_caps, codec, quality)},
             .output_caps = parse_caps(std::format("{}, channels={}",
                                                   codec == AudioCodec::aac ? kAacCaps : kOpusCaps,
                                                   get_output_channel_count(raw_caps, codec))
                                           .c_str()),
             .error_code = ErrorCode::encode_failed},
            make_packet_trimmer(codec, chunk, on_sample)} {
    if (codec == AudioCodec::opus) pipeline_.push_sample(make_opus_padding(input_caps_));
  }

  void push_block(Buffer block) override {
    // The encoders count samples, and would treat a PTS after the padding as a discontinuity.
    block.make_writable()->pts = GST_CLOCK_TIME_NONE;
    pipeline_.push_sample({input_caps_, std::move(block)});
  }

  void finish_stream() override { pipeline_.finish_stream(); }

 private:
  Caps input_caps_;
  SyncPipeline pipeline_;
};

/// Encodes AAC in concurrent chunks, because one encoder would be the bottleneck of a long stream
/// copy. The encoder's window selection depends only on the last few packets, so chunks with a
/// longer overlap concatenate into a continuous stream.
class ParallelAacEncoder final : public AudioEncoder {
 public:
  ParallelAacEncoder(Caps raw_caps, EncoderQuality quality, Time stream_duration,
                     const SampleCallback& on_sample)
      : raw_caps_{std::move(raw_caps)},
        quality_{quality},
        stream_duration_{stream_duration},
        packets_per_chunk_{
            std::clamp(get_packet_rate().convert_time_to_frames(stream_duration) / 2 + 1,
                       kMinPacketsPerChunk, kMaxPacketsPerChunk)},
        on_sample_{on_sample} {
    MEDIT_INFO(audio, "encoding AAC in parallel, in chunks of {} packets", packets_per_chunk_);
  }

  /// Returns whether `raw_caps` has an AAC sample rate. At other rates the audio is resampled, and
  /// chunk boundaries would not align with packet boundaries.
  static bool is_sample_rate_supported(const Caps& raw_caps) {
    return gst_codec_utils_aac_get_index_from_sample_rate(get_int_field(raw_caps, "rate")) >= 0;
  }

  void push_block(Buffer block) override {
    gst_adapter_push(adapter_.get(), block.release());
    while (true) {
      const std::int64_t end_packet_index = next_packet_index_ + packets_per_chunk_;
      const std::size_t input_size_bytes =
          to_adapter_offset(end_packet_index + kPostrollPacketCount);
      if (gst_adapter_available(adapter_.get()) < input_size_bytes) return;
      const std::size_t flush_size_bytes =
          to_adapter_offset(end_packet_index - kPrerollPacketCount);
      start_chunk_encoding(input_size_bytes,
                           get_packet_rate().convert_frames_to_time(end_packet_index));
      gst_adapter_flush(adapter_.get(), flush_size_bytes);
      if (pending_chunks_.size() > std::min(get_core_count(), kMaxConcurrency)) emit_oldest_chunk();
    }
  }

  void finish_stream() override {
    start_chunk_encoding(gst_adapter_available(adapter_.get()), stream_duration_);
    while (!pending_chunks_.empty()) emit_oldest_chunk();
  }

 private:
  static constexpr std::int64_t kMinPacketsPerChunk = 128;
  static constexpr std::int64_t kMaxPacketsPerChunk = 512;
  // Rate control converges within the preroll.
  static constexpr std::int64_t kPrerollPacketCount = 48;
  static constexpr std::int64_t kPostrollPacketCount = 3;
  static constexpr unsigned kMaxConcurrency = 6;

  /// Returns the index of the packet whose samples are at the start of `adapter_`.
  [[nodiscard]] std::int64_t get_first_buffered_packet_index() const {
    return std::max<std::int64_t>(next_packet_index_ - kPrerollPacketCount, 0);
  }
  /// Returns the byte offset in `adapter_` of the samples of packet `packet_index`.
  [[nodiscard]] std::size_t to_adapter_offset(std::int64_t packet_index) const {
    return (packet_index - get_first_buffered_packet_index()) * kAacSamplesPerPacket *
           get_int_field(raw_caps_, "channels") * sizeof(float);
  }
  [[nodiscard]] FrameRate get_packet_rate() const {
    return {get_int_field(raw_caps_, "rate"), kAacSamplesPerPacket};
  }

  /// Starts a thread that encodes the first `input_size_bytes` of `adapter_` up to `end_time`.
  void start_chunk_encoding(std::size_t input_size_bytes, Time end_time) {
    const AudioChunk chunk{
        get_first_buffered_packet_index(),
        {get_packet_rate().convert_frames_to_time(next_packet_index_), end_time}};
    // The input stays in separate blocks, because each element would copy one chunk-sized buffer.
    const GstRef<GstBufferList> blocks{
        gst_adapter_get_buffer_list(adapter_.get(), input_size_bytes)};
    pending_chunks_.push_back(std::async(std::launch::async, [raw_caps = raw_caps_,
                                                              quality = quality_, chunk, blocks] {
      std::vector<Sample> packets;
      const SampleCallback on_packet = [&](Sample packet) { packets.push_back(std::move(packet)); };
      SerialEncoder encoder{raw_caps, AudioCodec::aac, quality, chunk, on_packet};
      for (guint i = 0; i < gst_buffer_list_length(blocks.get()); ++i)
        encoder.push_block(Buffer::ref(gst_buffer_list_get(blocks.get(), i)));
      encoder.finish_stream();
      return packets;
    }));
    next_packet_index_ += packets_per_chunk_;
  }

  void emit_oldest_chunk() {
    for (Sample& packet : pending_chunks_.front().get()) on_sample_(std::move(packet));
    pending_chunks_.pop_front();
  }

  Caps raw_caps_;
  EncoderQuality quality_;
  Time stream_duration_;
  std::int64_t packets_per_chunk_;  // A short stream is split into two chunks.
  const SampleCallback& on_sample_;
  std::unique_ptr<GstAdapter, decltype(&g_object_unref)> adapter_{gst_adapter_new(),
                                                                  g_object_unref};
  std::int64_t next_packet_index_ = 0;  // The next chunk's output starts at this packet.
  std::deque<std::future<std::vector<Sample>>> pending_chunks_;
};

/// Returns AAC, unless downstream rejects it or Opus preserves more channels of `raw_caps`.
AudioCodec select_audio_codec(const Caps& raw_caps, bool is_aac_accepted, bool is_opus_accepted) {
  if (!is_aac_accepted) {
    MEDIT_INFO(audio, "falling back to Opus: downstream does not accept AAC");
    return AudioCodec::opus;
  }
  if (is_opus_accepted && get_output_channel_count(raw_caps, AudioCodec::aac) !=
                              get_output_channel_count(raw_caps, AudioCodec::opus)) {
    MEDIT_INFO(audio, "falling back to Opus: {} channels exceed the AAC encoder's limit of {}",
               get_int_field(raw_caps, "channels"), kMaxAacChannelCount);
    return AudioCodec::opus;
  }
  return AudioCodec::aac;
}

std::unique_ptr<AudioEncoder> make_audio_encoder(const Caps& raw_caps, AudioCodec codec,
                                                 EncoderQuality quality, Time stream_duration,
                                                 const SampleCallback& on_sample) {
  const ElementSpec encoder_spec = make_audio_encoder_spec(raw_caps, codec, quality);
  MEDIT_INFO(audio, "encoder {}, properties {}, input {} Hz with {} channels, output {} channels",
             encoder_spec.factory_name, encoder_spec.properties, get_int_field(raw_caps, "rate"),
             get_int_field(raw_caps, "channels"), get_output_channel_count(raw_caps, codec));
  if (codec == AudioCodec::aac) {
    if (ParallelAacEncoder::is_sample_rate_supported(raw_caps))
      return std::make_unique<ParallelAacEncoder>(raw_caps, quality, stream_duration, on_sample);
    MEDIT_INFO(audio, "falling back to one encoder thread: {} Hz must be resampled for AAC",
               get_int_field(raw_caps, "rate"));
  }
  return std::make_unique<SerialEncoder>(raw_caps, codec, quality,
                                         AudioChunk{0, {0s, stream_duration}}, on_sample);
}

}  // namespace

void encode_audio(EditSession& session, const AudioSettings& settings, EncoderQuality quality,
                  const Caps& downstream_caps, const std::stop_token& stop_token,
                  const SampleCallback& on_sample,
                  const std::function<void(const std::string&)>& on_warning) {
  const bool is_aac_accepted = can_intersect_caps(downstream_caps, kAacCaps);
  const bool is_opus_accepted = can_intersect_caps(downstream_caps, kOpusCaps);
  if (!is_aac_accepted && !is_opus_accepted) {
    throw Error{ErrorCode::unsupported_format,
                "the element downstream of meditsplice accepts neither AAC nor Opus"};
  }
  const Time stream_duration = session.get_timeline().get_duration();
  const auto run_job = [&](const std::stop_token& job_stop_token,
                           const SampleCallback& on_job_sample) {
    std::unique_ptr<AudioEncoder> encoder;
    render_audio(session, settings, {0s, stream_duration}, job_stop_token, [&](Sample block) {
      if (!encoder) {
        const AudioCodec codec = select_audio_codec(block.caps, is_aac_accepted, is_opus_accepted);
        const int input_channel_count = get_int_field(block.caps, "channels");
        const int output_channel_count = get_output_channel_count(block.caps, codec);
        if (output_channel_count < input_channel_count) {
          on_warning(std::format("audio track {} is downmixed from {} to {} channels",
                                 settings.track_index, input_channel_count, output_channel_count));
        }
        encoder = make_audio_encoder(block.caps, codec, quality, stream_duration, on_job_sample);
      }
      encoder->push_block(std::move(block.buffer));
    });
    if (encoder) encoder->finish_stream();
  };
  run_buffered_job(kMaxBufferedBytes, stop_token, on_sample, run_job);
}

Caps get_encoded_audio_caps() {
  return parse_caps(std::format("{}; {}", kAacCaps, kOpusCaps).c_str());
}

}  // namespace medit
