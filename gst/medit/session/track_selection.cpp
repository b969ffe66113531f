#include "medit/session/track_selection.h"

#include <gst/tag/tag.h>

#include <algorithm>
#include <format>

#include "medit/codec/decoder_selection.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Returns the ISO 639-1 form of `language_code`, such as "de" for "ger" or "deu", or
/// `language_code` if it has none.
std::string normalize_language_code(const std::string& language_code) {
  const char* iso_639_1_code = gst_tag_get_language_code_iso_639_1(language_code.c_str());
  return iso_639_1_code ? iso_639_1_code : language_code;
}

std::string get_language_code(const StreamInfo& stream_info) {
  const gchar* language_code = "und";
  gst_tag_list_peek_string_index(stream_info.tags.get(), GST_TAG_LANGUAGE_CODE, 0, &language_code);
  return normalize_language_code(language_code);
}

/// Returns the indices of the tracks of `stream_kind` whose index or language equals
/// `track_selector`.
std::vector<int> find_matching_tracks(MediaFileSet& sources, StreamKind stream_kind,
                                      const std::string& track_selector) {
  std::vector<int> track_indices;
  std::string available_tracks_text;
  for (int track_index = 0; track_index < sources.get_max_track_count(stream_kind); ++track_index) {
    const std::string track_language_code =
        get_language_code(sources.get_stream_info({stream_kind, track_index}, {}));
    if (track_selector == std::to_string(track_index) ||
        normalize_language_code(track_selector) == track_language_code)
      track_indices.push_back(track_index);
    available_tracks_text +=
        std::format("{}{} ({})", track_index > 0 ? ", " : "", track_index, track_language_code);
  }
  if (!track_indices.empty()) return track_indices;
  throw Error{ErrorCode::invalid_argument,
              "{}: no {} track matches {}; available tracks: {}",
              sources.get_source(0).get_path(),
              get_stream_kind_name(stream_kind),
              quote_text(track_selector),
              available_tracks_text.empty() ? "none" : available_tracks_text};
}

/// Returns the reason why `stream_id` cannot be rendered, or an empty string if it can.
std::string get_rejection_reason(MediaFileSet& sources, StreamId stream_id) {
  // The only audio track is never dropped with a warning: if it is unsupported, the render fails.
  if (stream_id.kind == StreamKind::audio && sources.get_max_track_count(stream_id.kind) == 1)
    return "";
  const Caps caps = sources.get_stream_info(stream_id, {}).caps;
  if (!caps) return "the track has no packets";
  if (stream_id.kind == StreamKind::subtitle) {
    return is_text_subtitle(caps) ? "" : describe_format(caps) + " is not a supported text format";
  }
  try {
    std::ignore = find_decoder_specs(caps);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace

std::vector<int> select_tracks(MediaFileSet& sources, StreamKind stream_kind,
                               std::string_view track_selection,
                               std::vector<std::string>& warnings) {
  const std::string normalized_selection = to_lowercase(trim_whitespace(track_selection));
  std::vector<int> track_indices;
  if (normalized_selection == "none") return track_indices;
  const auto add_track = [&](int track_index) {
    const std::string rejection_reason = get_rejection_reason(sources, {stream_kind, track_index});
    if (!rejection_reason.empty()) {
      warnings.push_back(
          std::format("{}: {} track {} is dropped: {}", sources.get_source(0).get_path(),
                      get_stream_kind_name(stream_kind), track_index, rejection_reason));
    } else if (!std::ranges::contains(track_indices, track_index)) {
      track_indices.push_back(track_index);
    }
  };
  if (normalized_selection == "all") {
    for (int track_index = 0; track_index < sources.get_max_track_count(stream_kind); ++track_index)
      add_track(track_index);
  } else {
    for (const std::string_view track_selector : split_string(normalized_selection, ",")) {
      std::ranges::for_each(
          find_matching_tracks(sources, stream_kind, std::string{trim_whitespace(track_selector)}),
          add_track);
    }
  }
  MEDIT_INFO(session, "track selection {} resolves to {} tracks {}", quote_text(track_selection),
             get_stream_kind_name(stream_kind), track_indices);
  return track_indices;
}

}  // namespace medit
