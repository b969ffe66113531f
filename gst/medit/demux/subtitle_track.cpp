#include "medit/demux/subtitle_track.h"

#include "medit/gstutil/caps.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Matroska indexes only the video track, so reading starts this long before a range. A cue that
/// starts earlier is not found.
constexpr Time kMaxCueDuration = 30s;
/// The maximum deviation from timestamp order between the interleaved packets of different tracks.
constexpr Time kMaxInterleaveDelta = 2s;
constexpr Time kDefaultCueDuration = 2s;
constexpr const char* kAssCaps = "application/x-ass; application/x-ssa";

}  // namespace

SubtitleTrack::SubtitleTrack(const Container& container, int track_index, Time origin,
                             const std::stop_token& stop_token)
    : demuxer_{container, {StreamKind::subtitle, track_index}}, origin_{origin} {
  std::ignore = demuxer_.read_packet(stop_token);
  stream_info_ = demuxer_.get_stream_info();
}

bool is_text_subtitle(const Caps& caps) {
  return caps && (get_media_type(caps) == "text/x-raw" || can_intersect_caps(caps, kAssCaps));
}

std::string SubtitleTrack::to_plain_text(std::string_view cue_data) {
  std::string text = take_string(g_utf8_make_valid(std::string{cue_data}.c_str(), -1));
  const auto strip_styling = [&](const char* styling_pattern) {
    has_dropped_styling_ =
        has_dropped_styling_ || !regex_search_icase(styling_pattern, text).empty();
    text = regex_replace_icase(text, styling_pattern, "");
  };
  if (can_intersect_caps(stream_info_.caps, kAssCaps)) {
    text = regex_replace_icase(regex_replace_icase(text, "^([^,]*,){8}", ""), R"(\\n)", "\n");
    text = regex_replace_icase(text, R"(\\h)", " ");
    strip_styling(R"(\{[^}]*\})");
  } else if (get_string_field(stream_info_.caps, "format") == "pango-markup") {
    // Whether the demuxer escapes a cue depends on the markup tags in the preceding cues.
    for (const auto& [entity, character] : {std::pair{"&lt;", "<"},
                                            {"&gt;", ">"},
                                            {"&quot;", "\""},
                                            {"&(apos|#39);", "'"},
                                            {"&amp;", "&"}}) {
      text = regex_replace_icase(text, entity, character);
    }
    strip_styling("</?(b|i|u|s|font|span)( [^>]*)?>");
  }
  return std::string{trim_whitespace(regex_replace_icase(text, "\r", ""))};
}

std::vector<Cue> SubtitleTrack::read_cues(TimeRange range, const std::stop_token& stop_token) {
  std::vector<Cue> cues;
  if (!demuxer_.seek_to_time(std::max<Time>(origin_ + range.start - kMaxCueDuration, 0s))) {
    throw Error{ErrorCode::unsupported_format, "cannot seek to {} in the subtitle track",
                format_time(range.start)};
  }
  while (const auto packet = demuxer_.read_packet(stop_token)) {
    if (!packet->pts) continue;
    const Time start_time = *packet->pts - origin_;
    if (start_time > range.end + kMaxInterleaveDelta) break;
    GstBuffer* buffer = packet->sample.buffer.get();
    if (!buffer) continue;
    const MappedBuffer mapped_buffer{buffer};
    const Time cue_duration = GST_BUFFER_DURATION_IS_VALID(buffer)
                                  ? from_clock_time(buffer->duration)
                                  : kDefaultCueDuration;
    cues.push_back({{start_time, start_time + cue_duration},
                    to_plain_text({reinterpret_cast<const char*>(mapped_buffer.get_bytes().data()),
                                   mapped_buffer.get_bytes().size()})});
  }
  return cues;
}

}  // namespace medit
