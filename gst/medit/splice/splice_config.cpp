#include "medit/splice/splice_config.h"

#include <algorithm>
#include <format>

#include "medit/demux/decode_error_monitor.h"
#include "medit/gstutil/caps.h"
#include "medit/util/log.h"

namespace medit {
namespace {

bool can_output_codec(const DownstreamCaps& downstream_caps, const Codec& codec) {
  // Recent versions of mpegtsmux advertise VP9 and AV1 but reject them, because no standard defines
  // their MPEG-TS mapping.
  const bool is_transport_stream =
      can_intersect_caps(downstream_caps.caps, "video/x-h264, stream-format=byte-stream") &&
      !can_intersect_caps(downstream_caps.caps, "video/x-h264, stream-format=avc");
  return codec.make_splicer && can_intersect_caps(downstream_caps.caps, codec.media_type) &&
         (codec.stream_parser_name || !is_transport_stream);
}

/// Returns whether `first_caps` and `second_caps` have the same media type, pixel aspect ratio and
/// colorimetry. The container stores these once, so all stream-copied packets must match.
bool has_same_display_params(const Caps& first_caps, const Caps& second_caps) {
  const auto get_pixel_aspect_ratio = [](const Caps& caps) {
    FrameRate pixel_aspect_ratio{1, 1};
    gst_structure_get_fraction(get_structure(caps), "pixel-aspect-ratio",
                               &pixel_aspect_ratio.numerator, &pixel_aspect_ratio.denominator);
    return pixel_aspect_ratio;
  };
  return get_media_type(first_caps) == get_media_type(second_caps) &&
         get_pixel_aspect_ratio(first_caps) == get_pixel_aspect_ratio(second_caps) &&
         get_color_codes(first_caps) == get_color_codes(second_caps);
}

void add_hdr_metadata(MediaFile& source, Caps& caps) {
  const Mp4Metadata::Video& video_metadata = source.get_video_metadata();
  if (video_metadata.mastering_display_info)
    gst_video_mastering_display_info_add_to_caps(&*video_metadata.mastering_display_info,
                                                 caps.make_writable());
  if (video_metadata.content_light_level)
    gst_video_content_light_level_add_to_caps(&*video_metadata.content_light_level,
                                              caps.make_writable());
  copy_fields(source.get_video_track().get_caps(),
              {"mastering-display-info", "content-light-level"}, caps);
}

void log_reencode_reason(const SpliceConfig& config) {
  const std::size_t copied_frame_count = config.plan.get_frame_count(SpliceSegment::Method::copy);
  if (!config.reencode_reason.empty()) {
    MEDIT_INFO(splice, "output codec {}; re-encoding {}: {}", config.codec->name,
               copied_frame_count == 0 ? "every frame" : "more than the boundary segments",
               config.reencode_reason);
  } else {
    MEDIT_INFO(splice, "output codec {}; {}", config.codec->name,
               copied_frame_count == config.plan.get_frame_count()
                   ? "every frame is stream-copied"
                   : "re-encoding only the boundary segments, where a cut splits a GOP");
  }
}

class SpliceConfigBuilder {
 public:
  SpliceConfigBuilder(EditSession& session, const SpliceSettings& settings,
                      const DownstreamCaps& downstream_caps, const std::stop_token& stop_token)
      : session_{session},
        first_source_{session.get_first_source()},
        settings_{settings},
        downstream_caps_{downstream_caps},
        stop_token_{stop_token} {}

  SpliceConfig build_config() {
    if (!settings_.encoder_description.empty())
      config_.encoder_override = parse_encoder_override(settings_.encoder_description);
    probe_sources();
    config_.codec = &find_codec(first_source_.get_video_track().get_caps());
    config_.reencode_reason = get_stream_copy_rejection_reason();
    if (config_.reencode_reason.empty()) config_.splicer = config_.codec->make_splicer();
    config_.plan = plan_splice(session_.get_timeline(), [&](const Clip& merged_clip) {
      return session_.visit_clip_source(
          merged_clip, [&](MediaFile& source) { return build_packet_index(source, merged_clip); });
    });
    if (config_.plan.get_frame_count(SpliceSegment::Method::copy) == 0)
      select_full_reencode_codec();
    if (config_.plan.get_frame_count(SpliceSegment::Method::encode) > 0) configure_encoder();
    if (config_.stream_copy_caps) add_hdr_metadata(first_source_, config_.stream_copy_caps);
    log_reencode_reason(config_);
    return std::move(config_);
  }

 private:
  void warn_dropped_feature(MediaFile& source, std::string_view feature_description) {
    config_.warnings.insert(
        std::format("{}: {} is dropped", source.get_path(), feature_description));
  }

  /// Determines whether orientation must be applied to the frames, and warns of dropped tracks.
  void probe_sources() {
    for (std::size_t source_index = 0; source_index < session_.get_sources().get_source_count();
         ++source_index) {
      MediaFile& source = session_.get_sources().get_source(source_index);
      const Orientation orientation = source.get_video_metadata().orientation;
      if (orientation != first_source_.get_video_metadata().orientation ||
          (orientation != kIdentityOrientation && !downstream_caps_.can_store_orientation))
        config_.should_apply_orientation = true;
      if (source.get_track_counts().get_count(StreamKind::video) > 1)
        warn_dropped_feature(source, "every video track except the selected one");
      for (const std::string& track_description : source.get_track_counts().unsupported_tracks)
        warn_dropped_feature(source, track_description);
    }
  }

  [[nodiscard]] Orientation get_applied_orientation(MediaFile& source) const {
    return config_.should_apply_orientation ? source.get_video_metadata().orientation
                                            : kIdentityOrientation;
  }

  /// Returns the reason why no packet can be stream-copied, or an empty string if some may be.
  std::string get_stream_copy_rejection_reason() {
    const std::string format_name = describe_format(first_source_.get_video_track().get_caps());
    if (get_applied_orientation(first_source_) != kIdentityOrientation) {
      config_.warnings.insert(
          std::format("{}: frames are rotated to their display orientation, which re-encodes them",
                      first_source_.get_path()));
      return downstream_caps_.can_store_orientation
                 ? "the sources have different orientations"
                 : "the output container cannot store rotation metadata";
    }
    if (!config_.codec->make_splicer) return format_name + " cannot be spliced";
    if (config_.encoder_override && config_.encoder_override->codec != config_.codec)
      return "the specified encoder does not produce " + format_name;
    if (!can_output_codec(downstream_caps_, *config_.codec))
      return "the output container does not support " + format_name;
    if (!first_source_.get_video_track().get_timestamp_mapper().has_pts)
      return "the source container has no presentation timestamps";
    return settings_.reencode ? "re-encoding was requested" : "";
  }

  /// Returns whether packets of `source` may be stream-copied. If its format prevents that, sets
  /// the re-encode reason.
  bool check_source_compatibility(MediaFile& source) {
    if (!config_.splicer) return false;
    const bool is_compatible = get_applied_orientation(source) == kIdentityOrientation &&
                               source.get_video_track().get_timestamp_mapper().has_pts &&
                               has_same_display_params(source.get_video_track().get_caps(),
                                                       first_source_.get_video_track().get_caps());
    if (!is_compatible) {
      config_.reencode_reason =
          std::format("{} differs in format from {}", source.get_path(), first_source_.get_path());
      MEDIT_DEBUG(splice, "stream copy is disabled for a clip: {}", config_.reencode_reason);
    }
    return is_compatible;
  }

  /// Adds the active parameter sets of `packet` to the splicer. If the splicer rejects them, sets
  /// the re-encode reason and returns false.
  bool try_add_parameter_sets(MediaFile& source, const Packet& packet) {
    if (const auto rejection_reason =
            config_.splicer->add_parameter_sets(*packet.parsed_info.parameter_sets)) {
      MEDIT_DEBUG(splice, "{}: stream copy is disabled for the parameter sets at {}: {}",
                  source.get_path(), format_time(packet.pts), *rejection_reason);
      config_.reencode_reason = session_.get_sources().get_source_count() > 1
                                    ? std::format("{}: {}", source.get_path(), *rejection_reason)
                                    : std::string{*rejection_reason};
      return false;
    }
    if (!config_.stream_copy_caps) {
      config_.stream_copy_caps = packet.sample.caps;
      config_.first_source_keyframe = source.get_video_track().get_first_keyframe();
    }
    return true;
  }

  PacketIndex build_packet_index(MediaFile& source, const Clip& merged_clip) {
    const bool is_compatible = check_source_compatibility(source);
    PacketIndex packet_index;
    std::shared_ptr<const ActiveParameterSets> last_parameter_sets;
    bool has_accepted_parameter_sets = false;
    std::string_view last_dropped_feature;
    PacketCursor cursor =
        source.get_video_track().read_range(merged_clip.get_pts_range(), stop_token_);
    while (const auto packet = cursor.read_packet()) {
      const ParsedPacketInfo& parsed_info = packet->parsed_info;
      throw_if_corrupt(*packet);
      if (!parsed_info.dropped_feature.empty() &&
          std::exchange(last_dropped_feature, parsed_info.dropped_feature) !=
              parsed_info.dropped_feature)
        warn_dropped_feature(source, last_dropped_feature);
      if (is_compatible && parsed_info.parameter_sets &&
          std::exchange(last_parameter_sets, parsed_info.parameter_sets) !=
              parsed_info.parameter_sets)
        has_accepted_parameter_sets = try_add_parameter_sets(source, *packet);
      if (is_compatible && parsed_info.random_access_type == RandomAccessType::open_gop &&
          packet->is_displayed_during(merged_clip.get_pts_range()))
        config_.reencode_reason = "the source has open GOPs, at which stream copy cannot start";
      const bool is_copyable = has_accepted_parameter_sets && parsed_info.parameter_sets;
      const bool should_verify =
          is_copyable &&
          (settings_.verify ||
           is_possibly_overwritten(MappedBuffer{packet->sample.buffer.get()}.get_bytes()));
      packet_index.push_back({packet->pts, parsed_info.random_access_type, packet->is_displayed,
                              is_copyable, should_verify, parsed_info.lookahead_frame_count});
    }
    if (!cursor.is_at_gop_end()) mark_lookahead_uncopyable(packet_index);
    if (!source.get_video_track().has_sample_table())
      mark_timestamp_gaps(packet_index, merged_clip.source_range.end,
                          source.get_video_track().get_frame_rate().convert_frames_to_time(1));
    return packet_index;
  }

  /// Selects the codec for an output with no copied packets. It is the source's codec, unless
  /// downstream rejects that codec or another one preserves a higher bit depth.
  void select_full_reencode_codec() {
    const Sample frame = session_.get_first_frame(stop_token_);
    const bool is_hdr = get_color_codes(frame.caps).is_hdr();
    const auto rank_codec = [&](const Codec* codec) {
      return std::tuple{can_output_codec(downstream_caps_, *codec),
                        get_bit_depth(select_encoder_input_caps(frame, codec->raw_caps_string)),
                        codec == config_.codec, is_hdr && codec->is_preferred_for_hdr};
    };
    const Codec* selected_codec =
        config_.encoder_override ? config_.encoder_override->codec
                                 : *std::ranges::max_element(get_writable_codecs(), {}, rank_codec);
    if (!can_output_codec(downstream_caps_, *selected_codec)) {
      throw Error{ErrorCode::unsupported_format,
                  "the element downstream of meditsplice accepts neither {} nor any other video "
                  "codec that can be encoded",
                  selected_codec->name};
    }
    MEDIT_INFO(splice, "selected codec {} for {}-bit {} {}", selected_codec->name,
               get_bit_depth(frame.caps), is_hdr ? "HDR" : "SDR",
               describe_format(first_source_.get_video_track().get_caps()));
    if (config_.reencode_reason.empty())
      config_.reencode_reason = "no cut contains a keyframe at which stream copy can start";
    if (selected_codec != config_.codec && can_output_codec(downstream_caps_, *config_.codec)) {
      config_.warnings.insert(std::format("{}: {}-bit {} is re-encoded as {}",
                                          first_source_.get_path(), get_bit_depth(frame.caps),
                                          config_.codec->name, selected_codec->name));
    }
    config_.codec = selected_codec;
    config_.splicer = selected_codec->make_splicer();
    config_.stream_copy_caps = {};
    config_.first_source_keyframe = {};
  }

  void configure_encoder() {
    const Sample frame = session_.get_first_frame(stop_token_);
    Caps raw_caps = select_encoder_input_caps(
        {apply_orientation(frame.caps, get_applied_orientation(first_source_)), frame.buffer},
        config_.codec->raw_caps_string);
    // Boundary segments use the source's pixel format, which the splicer has already accepted.
    if (config_.stream_copy_caps) copy_fields(frame.caps, {"format"}, raw_caps);
    if (const unsigned bit_depth = get_bit_depth(raw_caps); bit_depth < get_bit_depth(frame.caps)) {
      config_.warnings.insert(std::format("{}: the bit depth is reduced from {} to {}",
                                          first_source_.get_path(), get_bit_depth(frame.caps),
                                          bit_depth));
    }
    add_hdr_metadata(first_source_, raw_caps);
    const FrameRate frame_rate = first_source_.get_video_track().get_frame_rate();
    gst_caps_set_simple(raw_caps.make_writable(), "framerate", GST_TYPE_FRACTION,
                        frame_rate.numerator, frame_rate.denominator, nullptr);
    MEDIT_INFO(splice, "encoder input caps: {}", take_string(gst_caps_to_string(raw_caps.get())));
    config_.encoder_settings = {
        raw_caps,
        select_encoder_color_codes(raw_caps, frame.caps,
                                   first_source_.get_video_track().get_caps()),
        settings_.quality};
  }

  EditSession& session_;
  MediaFile& first_source_;
  const SpliceSettings& settings_;
  const DownstreamCaps& downstream_caps_;
  const std::stop_token& stop_token_;
  SpliceConfig config_;
};

}  // namespace

SpliceConfig build_splice_config(EditSession& session, const SpliceSettings& settings,
                                 const DownstreamCaps& downstream_caps,
                                 const std::stop_token& stop_token) {
  return SpliceConfigBuilder{session, settings, downstream_caps, stop_token}.build_config();
}

}  // namespace medit
