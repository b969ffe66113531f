#include "medit/splice/splice.h"

#include <algorithm>
#include <format>

#include "medit/gstutil/caps.h"
#include "medit/gstutil/ordered_pool.h"
#include "medit/plan/decode_groups.h"
#include "medit/splice/boundary_encoder.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr std::size_t kMaxBufferedBytes = 32 << 20;
/// Each worker holds a decoder and an encoder. Cores beyond this count run codec threads instead.
constexpr unsigned kMaxWorkerCount = 8;

std::size_t count_output_frames(DecodeGroup group) {
  return group.back().first_frame_index + group.back().frame_count - group[0].first_frame_index;
}

/// Returns the processing cost of `group`, where decoding one frame costs 1.
std::size_t estimate_cost(DecodeGroup group) {
  constexpr std::size_t kEncodeCostPerFrame = 2;
  return std::ranges::max(group, {}, &SpliceSegment::decoded_frame_count).decoded_frame_count +
         (group[0].method == SpliceSegment::Method::encode
              ? kEncodeCostPerFrame * count_output_frames(group)
              : 0);
}

/// Returns the codec thread count for `group`; `remaining_cost` covers it and all later groups. One
/// thread per group has the lowest overhead, so the count is higher only if cores would otherwise
/// be idle.
unsigned compute_thread_count(DecodeGroup group, std::size_t remaining_cost) {
  const unsigned core_count = get_core_count();
  const std::size_t proportional_thread_count =
      (estimate_cost(group) * core_count + remaining_cost * 3 / 4) / remaining_cost;
  return std::clamp<unsigned>(proportional_thread_count,
                              (core_count + kMaxWorkerCount - 1) / kMaxWorkerCount, core_count);
}

/// Executes a splice plan: encodes segments on a thread pool, and emits all packets in order.
class SpliceRunner {
 public:
  SpliceRunner(EditSession& session, SpliceConfig& config)
      : session_{session},
        config_{config},
        plan_{config.plan},
        frame_rate_{session.get_first_source().get_video_track().get_frame_rate()} {}

  void execute_plan(const std::stop_token& stop_token, const SampleCallback& on_sample) {
    const std::vector<DecodeGroup> groups = make_decode_groups(plan_, session_.get_timeline());
    std::vector<DecodeGroup> job_groups;
    std::ranges::copy_if(groups, std::back_inserter(job_groups),
                         [](DecodeGroup group) { return group[0].decoded_frame_count > 0; });
    std::vector<std::size_t> remaining_costs(job_groups.size() + 1);
    for (std::size_t i = job_groups.size(); i > 0; --i)
      remaining_costs[i - 1] = remaining_costs[i] + estimate_cost(job_groups[i - 1]);
    const auto run_job = [&](std::size_t job_index, const std::stop_token& job_stop_token,
                             const SampleCallback& on_job_sample) {
      const unsigned thread_count =
          compute_thread_count(job_groups[job_index], remaining_costs[job_index]);
      process_group(job_groups[job_index], thread_count, job_stop_token, on_job_sample);
    };
    OrderedPool pool{job_groups.size(), std::min(get_core_count(), kMaxWorkerCount),
                     kMaxBufferedBytes, run_job};
    output_caps_ = build_output_caps(stop_token);
    MEDIT_DEBUG(splice, "output caps: {}", take_string(gst_caps_to_string(output_caps_.get())));
    for (const DecodeGroup group : groups) emit_group(group, pool, stop_token, on_sample);
  }

 private:
  [[nodiscard]] const Clip& get_clip(const SpliceSegment& segment) const {
    return session_.get_timeline().clips[segment.clip_index];
  }

  /// Encodes `group`. If its method is copy, only decodes it to detect corruption.
  void process_group(DecodeGroup group, unsigned thread_count, const std::stop_token& stop_token,
                     const SampleCallback& on_sample) const {
    std::vector<ClipRange> clip_ranges;
    std::vector<TimeRange> segment_ranges;
    for (const SpliceSegment& segment : group) {
      clip_ranges.push_back({&get_clip(segment), segment.source_range});
      segment_ranges.push_back(segment.source_range);
    }
    const bool is_copied = group[0].method == SpliceSegment::Method::copy;
    MEDIT_DEBUG(splice, "{} {} frames from output frame {}: {} segments, {} codec threads",
                is_copied ? "verifying" : "encoding", count_output_frames(group),
                group[0].first_frame_index, group.size(), thread_count);
    if (is_copied) {
      session_.verify_range(clip_ranges[0], thread_count, stop_token);
      return;
    }
    session_.visit_group_source(clip_ranges, stop_token, [&](MediaFile& source) {
      BoundaryEncoder{config_, source, frame_rate_, thread_count}.encode_segments(
          segment_ranges, session_.get_render_cache(), stop_token, on_sample);
    });
  }

  /// Returns the output caps. They precede the first packet and must include the encoder's
  /// parameter sets, so one keyframe is encoded to obtain those.
  Caps build_output_caps(const std::stop_token& stop_token) {
    const EncoderSettings& encoder_settings = config_.encoder_settings;
    OutputStreamParams stream_params{.caps = config_.stream_copy_caps,
                                     .first_keyframe = config_.first_source_keyframe,
                                     .color_codes = encoder_settings.color_codes};
    if (encoder_settings.raw_caps) {
      stream_params.encoded_keyframe =
          BoundaryEncoder{config_, session_.get_first_source(), frame_rate_, 1}.encode_keyframe(
              session_.get_first_frame(stop_token));
    }
    if (!stream_params.caps) {
      stream_params.caps =
          apply_color_codes(parse_caps(config_.codec->media_type), stream_params.color_codes);
      copy_fields(encoder_settings.raw_caps,
                  {"width", "height", "framerate", "pixel-aspect-ratio", "interlace-mode",
                   "field-order", "mastering-display-info", "content-light-level"},
                  stream_params.caps);
    }
    return config_.splicer->build_caps(stream_params);
  }

  /// Sets the timestamps and flags of `buffer`. The DTS is the PTS of display frame `decode_index`
  /// minus the plan's reorder delay. Muxers derive durations from DTS differences, so a constant
  /// frame rate stays constant.
  void set_buffer_metadata(GstBuffer* buffer, std::size_t decode_index, Time output_pts,
                           RandomAccessType random_access_type) const {
    const Time frame_start_time = plan_.frame_start_times.at(decode_index);
    buffer->pts = to_clock_time(kSpliceTimestampOffset + output_pts);
    buffer->dts = to_clock_time(kSpliceTimestampOffset + frame_start_time - plan_.reorder_delay);
    buffer->duration =
        to_clock_time(plan_.frame_start_times.at(decode_index + 1) - frame_start_time);
    buffer->offset = buffer->offset_end = GST_BUFFER_OFFSET_NONE;
    GST_BUFFER_FLAGS(buffer) =
        random_access_type == RandomAccessType::none ? GST_BUFFER_FLAG_DELTA_UNIT : 0;
  }

  /// Passes the packets of `group` to `on_sample`: encoded ones from `pool`, copied ones from the
  /// demuxer. Throws if their count differs from the plan's.
  void emit_group(DecodeGroup group, OrderedPool& pool, const std::stop_token& stop_token,
                  const SampleCallback& on_sample) {
    const SpliceSegment& segment = group[0];
    const std::size_t expected_packet_count = count_output_frames(group);
    const bool is_encoded = segment.method == SpliceSegment::Method::encode;
    std::size_t packet_count = 0;
    const auto emit_packet = [&](const Sample& packet, Time output_pts,
                                 RandomAccessType random_access_type) {
      if (packet_count++ >= expected_packet_count) return;
      Buffer buffer = config_.splicer->filter_packet(
          packet, {random_access_type, is_encoded, packet_count == 1});
      set_buffer_metadata(buffer.get(), segment.first_frame_index + packet_count - 1, output_pts,
                          random_access_type);
      on_sample({output_caps_, std::move(buffer)});
    };
    if (segment.decoded_frame_count > 0) {
      pool.drain_next_job(stop_token, [&](const Sample& packet) {
        const bool is_delta_unit =
            GST_BUFFER_FLAG_IS_SET(packet.buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
        const std::size_t frame_index =
            segment.first_frame_index + std::min(packet_count, expected_packet_count);
        emit_packet(packet, plan_.frame_start_times[frame_index],
                    is_delta_unit ? RandomAccessType::none : RandomAccessType::closed_gop);
      });
    }
    session_.visit_clip_source(get_clip(segment), [&](MediaFile& source) {
      if (!is_encoded) {
        PacketCursor cursor = source.get_video_track().read_range(segment.source_range, stop_token);
        while (const auto packet = cursor.read_packet()) {
          if (!packet->is_displayed_during(segment.source_range)) continue;
          throw_if_corrupt(*packet);
          emit_packet(packet->sample, get_clip(segment).to_output_time(packet->pts),
                      packet->parsed_info.random_access_type);
        }
      }
      if (packet_count == expected_packet_count) return;
      throw Error{ErrorCode::corrupt_stream, "expected {} frames in the segment at {}, got {}",
                  expected_packet_count, format_time(segment.source_range.start), packet_count};
    });
  }

  EditSession& session_;
  SpliceConfig& config_;
  const SplicePlan& plan_;
  FrameRate frame_rate_;
  Caps output_caps_;
};

std::string format_byte_stream_caps(const Codec& codec) {
  return std::format("{}, stream-format=byte-stream, alignment=au", codec.media_type);
}

}  // namespace

void run_splice(EditSession& session, SpliceConfig& config, const DownstreamCaps& downstream_caps,
                const std::stop_token& stop_token, const SampleCallback& on_sample) {
  const Codec& codec = *config.codec;
  if (!codec.stream_parser_name ||
      can_intersect_caps(downstream_caps.caps, codec.packet_caps_string)) {
    SpliceRunner{session, config}.execute_plan(stop_token, on_sample);
    return;
  }
  MEDIT_INFO(splice, "downstream does not accept {}; converting to byte-stream with {}",
             codec.packet_caps_string, codec.stream_parser_name);
  SyncPipeline parser{{{{codec.stream_parser_name, {{"config-interval", "-1"}}}},
                       parse_caps(format_byte_stream_caps(codec).c_str())},
                      on_sample};
  SpliceRunner{session, config}.execute_plan(
      stop_token, [&](Sample packet) { parser.push_sample(std::move(packet)); });
  parser.finish_stream();
}

Caps get_splice_output_caps() {
  std::string caps_string;
  for (const Codec* codec : get_writable_codecs()) {
    caps_string +=
        std::format("{}; {}", codec->packet_caps_string,
                    codec->stream_parser_name ? format_byte_stream_caps(*codec) + "; " : "");
  }
  return parse_caps(caps_string.c_str());
}

}  // namespace medit
