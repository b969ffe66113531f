#include <glib.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Type = Json::Type;

std::string get_string_member(const Json& object, std::string_view member_path) {
  const auto value = object.find_nested_member(member_path);
  return value && value->has_type(Type::string) ? value->get_string() : "";
}

std::vector<Json> get_array_member(const Json& object, std::string_view member_path) {
  const auto value = object.find_nested_member(member_path);
  return value ? value->get_elements() : std::vector<Json>{};
}

/// Returns the "OTIO_SCHEMA" of `object` without its version: "Clip" for "Clip.2".
std::string get_schema_name(const Json& object) {
  return std::string{split_string(get_string_member(object, "OTIO_SCHEMA"), ".")[0]};
}

bool is_item_enabled(const Json& item, std::string_view member_path = "enabled") {
  const auto enabled_flag = item.find_nested_member(member_path);
  return !enabled_flag || enabled_flag->get_boolean();
}

/// Returns the rate of the RationalTime `rational_time`, or nullopt if it is outside [1, 1000], as
/// an audio sample rate is.
std::optional<FrameRate> read_frame_rate(const Json& rational_time) {
  const double rate = rational_time.at("rate").get_number();
  if (rate <= 0)
    throw Error{ErrorCode::invalid_cut_list,
                "invalid RationalTime rate {}; expected a positive number", format_number(rate)};
  return rate >= 1 && rate <= 1000 ? std::optional{parse_frame_rate(std::format("{:.4f}", rate))}
                                   : std::nullopt;
}

Time read_rational_time(const Json& rational_time) {
  const auto rate = read_frame_rate(rational_time);
  const double value = rational_time.at("value").get_number();
  return from_seconds(rate ? value * rate->denominator / rate->numerator
                           : value / rational_time.at("rate").get_number());
}

TimeRange read_time_range(const Json& range) {
  const Time start_time = read_rational_time(range.at("start_time"));
  return {start_time, start_time + read_rational_time(range.at("duration"))};
}

Json get_media_reference(const Json& clip) {
  const auto references = clip.find("media_references");
  const auto active_reference =
      references ? references->find(get_string_member(clip, "active_media_reference_key"))
                 : clip.find("media_reference");
  return active_reference.value_or(Json::make_object({}));
}

Json get_source_range(const Json& item) {
  if (auto range = item.find("source_range")) return *range;
  if (auto available_range = get_media_reference(item).find("available_range"))
    return *available_range;
  throw Error{ErrorCode::invalid_cut_list,
              R"("source_range" and "available_range" are both missing)"};
}

/// Returns a description of `effect` for messages, or an empty string if it is disabled or a no-op.
/// DaVinci Resolve lists every effect on every clip.
std::string describe_effect(const Json& effect) {
  if (!is_item_enabled(effect) || !is_item_enabled(effect, "metadata/Resolve_OTIO/Enabled"))
    return "";
  if (const auto time_scalar = effect.find("time_scalar")) {
    if (time_scalar->get_number() == 0) return "a freeze frame";
    return time_scalar->get_number() == 1
               ? ""
               : std::format("a speed change to {:.4g} times", time_scalar->get_number());
  }
  const auto resolve_metadata = effect.find_nested_member("metadata/Resolve_OTIO");
  if (resolve_metadata && get_array_member(*resolve_metadata, "Parameters").empty()) return "";
  return "the effect " + quote_text(resolve_metadata
                                        ? get_string_member(*resolve_metadata, "Effect Name")
                                        : get_string_member(effect, "effect_name"));
}

const char* describe_item(std::string_view schema_name) {
  return schema_name == "Transition" ? "a dissolve or other transition" : "a nested sequence";
}

std::string read_rationale(const Json& clip) {
  std::string rationale = get_string_member(clip, "metadata/medit/rationale");
  if (!rationale.empty()) return rationale;
  for (const Json& comment : get_array_member(clip, "metadata/cmx_3600/comments")) {
    const auto match_groups = regex_search_icase("^COMMENT: *(.*)", comment.get_string());
    if (!match_groups.empty()) rationale += (rationale.empty() ? "" : "\n") + match_groups[1];
  }
  return rationale;
}

/// Reads the cuts from the lowest video track that has clips. Any other content is recorded in
/// `CutList::unsupported_features`, except gaps at the end and audio that matches a video clip.
class OtioTimelineReader {
 public:
  explicit OtioTimelineReader(CutList& cut_list) : cut_list_{cut_list} {}

  void read_tracks(const std::vector<Json>& tracks) {
    for (const bool is_audio_track : {false, true}) {
      int track_number = 0;
      for (const Json& track : tracks) {
        if ((get_string_member(track, "kind") == "Audio") != is_audio_track) continue;
        track_name_ =
            std::format("{} track {}", is_audio_track ? "audio" : "video", ++track_number);
        if (is_item_enabled(track))
          with_error_context(track_name_, [&] { read_track(track, is_audio_track); });
      }
    }
    if (reel_names_.size() > 1)
      cut_list_.warnings.push_back(format_missing_sources_warning(cut_list_, reel_names_.size()));
  }

 private:
  /// A clip's timeline position, source start and source end, in milliseconds.
  using ClipTiming = std::array<std::int64_t, 3>;

  void add_unsupported_feature(std::string_view feature) {
    cut_list_.unsupported_features.push_back(std::format("{}: {}", location_, feature));
  }

  void read_track(const Json& track, bool is_audio_track) {
    const bool is_primary_track = !is_audio_track && cut_list_.cuts.empty();
    bool has_extra_content = false;
    std::vector<std::string>
        pending_gap_descriptions;  // Gaps are reported only if a clip follows them.
    Time track_position{};
    int item_number = 0;
    for (const Json& item : get_array_member(track, "children")) {
      location_ = std::format("{}, item {}", track_name_, ++item_number);
      const std::string schema_name = get_schema_name(item);
      if (schema_name != "Clip" && schema_name != "Gap") {
        has_extra_content = true;
        if (is_primary_track) add_unsupported_feature(describe_item(schema_name));
        continue;
      }
      const TimeRange range = with_error_context(std::format("item {}", item_number), [&] {
        return read_time_range(get_source_range(item));
      });
      const auto round_to_milliseconds = [](Time time) {
        return std::chrono::round<std::chrono::milliseconds>(time).count();
      };
      const ClipTiming timing{round_to_milliseconds(track_position),
                              round_to_milliseconds(range.start), round_to_milliseconds(range.end)};
      track_position = std::clamp(track_position + range.get_duration(), -kMaxTime, kMaxTime);
      if (schema_name == "Gap" || !is_item_enabled(item)) {
        if (range.get_duration() > 0s) pending_gap_descriptions.push_back(location_ + ": a gap");
      } else if (is_primary_track) {
        std::ranges::move(std::exchange(pending_gap_descriptions, {}),
                          std::back_inserter(cut_list_.unsupported_features));
        video_timings_.insert(timing);
        read_clip(item, range);
      } else {
        has_extra_content =
            has_extra_content || !is_audio_track || !video_timings_.contains(timing);
      }
    }
    location_ = track_name_;
    if (!is_primary_track && has_extra_content)
      add_unsupported_feature(is_audio_track ? "audio that is edited separately from the video"
                                             : "an additional video layer");
    if (is_primary_track && is_track_trimmed(track, track_position))
      add_unsupported_feature("a track-level trim");
  }

  /// Returns whether the source range of `track` removes part of its `duration`. A negative start
  /// is not a trim: OpenTimelineIO's EDL adapter stores the record start timecode that way.
  static bool is_track_trimmed(const Json& track, Time duration) {
    const auto track_range = track.find("source_range");
    return track_range && (read_time_range(*track_range).start > 0s ||
                           read_time_range(*track_range).get_duration() < duration - 1ms);
  }

  void read_clip(const Json& clip, TimeRange range) {
    const Json media_reference = get_media_reference(clip);
    if (get_schema_name(media_reference) == "GeneratorReference") {
      add_unsupported_feature("a generator clip");
      return;
    }
    for (const Json& effect : get_array_member(clip, "effects")) {
      if (const std::string description = describe_effect(effect); !description.empty())
        add_unsupported_feature(description);
    }
    if (!cut_list_.timecode_rate)
      cut_list_.timecode_rate = read_frame_rate(get_source_range(clip).at("duration"));
    Cut cut{static_cast<int>(cut_list_.cuts.size()) + 1, range.start, range.end,
            read_rationale(clip),
            convert_file_uri_to_path(get_string_member(media_reference, "target_url"))};
    if (const auto available_range = media_reference.find("available_range"))
      cut.start_timecode = read_time_range(*available_range).start;
    cut.extra_fields =
        Json::make_object({{"name", Json::make_string(get_string_member(clip, "name"))}});
    if (cut.source_path.empty())
      reel_names_.insert(get_string_member(media_reference, "name") +
                         get_string_member(clip, "metadata/cmx_3600/reel"));
    cut_list_.cuts.push_back(std::move(cut));
  }

  CutList& cut_list_;
  std::string track_name_, location_;
  std::set<ClipTiming> video_timings_;
  std::set<std::string> reel_names_;
};

Json make_otio_object(const char* schema_name, std::string_view name,
                      std::initializer_list<std::pair<const char*, Json>> members) {
  Json object = Json::make_object({{"OTIO_SCHEMA", Json::make_string(schema_name)},
                                   {"name", Json::make_string(name)},
                                   {"metadata", Json::make_object({})}});
  for (const auto& [key, value] : members) object.set_member(key, value);
  return object;
}

Json make_otio_range(Time start_time, Time duration, FrameRate rate) {
  const auto make_rational_time = [&](Time time) {
    return Json::make_object(
        {{"OTIO_SCHEMA", Json::make_string("RationalTime.1")},
         {"rate", Json::make_number(static_cast<double>(rate.numerator) / rate.denominator)},
         {"value", Json::make_number(static_cast<double>(rate.convert_time_to_frames(time)))}});
  };
  return Json::make_object({{"OTIO_SCHEMA", Json::make_string("TimeRange.1")},
                            {"start_time", make_rational_time(start_time)},
                            {"duration", make_rational_time(duration)}});
}

Json make_otio_clip(const ResolvedCutList::Entry& entry, FrameRate rate) {
  Json media_reference = make_otio_object(
      entry.media_path.empty() ? "MissingReference.1" : "ExternalReference.1", "", {});
  if (!entry.media_path.empty()) {
    g_autofree gchar* url = g_filename_to_uri(entry.media_path.c_str(), nullptr, nullptr);
    // A relative path has no file: URI.
    media_reference.set_member("target_url", Json::make_string(url ? url : entry.media_path));
  }
  if (entry.media_duration || entry.start_timecode.is_known) {
    media_reference.set_member(
        "available_range", make_otio_range(entry.start_timecode.time,
                                           entry.media_duration.value_or(entry.range.end), rate));
  }
  const Time start_time = entry.start_timecode.time + entry.range.start;
  const std::string clip_name = entry.get_clip_name();
  Json clip = make_otio_object(
      "Clip.1", clip_name.empty() ? split_string(entry.media_path, "/").back() : clip_name,
      {{"source_range", make_otio_range(start_time, entry.range.get_duration(), rate)},
       {"media_reference", media_reference}});
  if (const std::string& rationale = entry.cut->rationale; !rationale.empty()) {
    clip.set_member(
        "metadata",
        Json::make_object(
            {{"medit", Json::make_object({{"rationale", Json::make_string(rationale)}})}}));
    // Video editing applications display markers, but not metadata.
    const Json marker =
        make_otio_object("Marker.2", regex_replace_icase(rationale, R"([\t-\r ]+)", " "),
                         {{"color", Json::make_string("GREEN")},
                          {"marked_range", make_otio_range(start_time, 0s, rate)}});
    clip.set_member("markers", Json::make_array({marker}));
  }
  return clip;
}

}  // namespace

bool is_otio_document(const Json& document) {
  return document.find_nested_member("OTIO_SCHEMA").has_value();
}

void read_otio_cuts(const Json& document, CutList& cut_list) {
  const std::string schema_name = get_schema_name(document);
  if (schema_name == "SerializableCollection") {
    const auto children = get_array_member(document, "children");
    if (children.size() != 1) {
      throw Error{ErrorCode::invalid_cut_list, "expected one timeline, not a collection of {}",
                  children.size()};
    }
    read_otio_cuts(children[0], cut_list);
    return;
  }
  if (schema_name != "Timeline" && schema_name != "Track")
    throw Error{ErrorCode::invalid_cut_list,
                "unsupported OpenTimelineIO schema {}; expected Timeline or Track",
                quote_text(schema_name)};
  cut_list.is_timeline = true;
  if (const auto extra_fields = document.find_nested_member("metadata/medit"))
    cut_list.extra_fields = extra_fields->copy_without_members(
        {"format_version", "timecode_rate", "start_timecode", "segments"});
  OtioTimelineReader{cut_list}.read_tracks(schema_name == "Track"
                                               ? std::vector{document}
                                               : get_array_member(document, "tracks/children"));
}

std::string serialize_otio_cuts(const ResolvedCutList& resolved_cut_list) {
  std::vector<Json> clips;
  clips.reserve(resolved_cut_list.entries.size());
  for (const ResolvedCutList::Entry& entry : resolved_cut_list.entries)
    clips.push_back(make_otio_clip(entry, resolved_cut_list.require_frame_rate()));
  const Json track = make_otio_object(
      "Track.1", "V",
      {{"kind", Json::make_string("Video")}, {"children", Json::make_array(clips)}});
  Json timeline = make_otio_object(
      "Timeline.1", resolved_cut_list.title,
      {{"tracks",
        make_otio_object("Stack.1", "tracks", {{"children", Json::make_array({track})}})}});
  if (resolved_cut_list.cut_list.extra_fields)
    timeline.set_member("metadata",
                        Json::make_object({{"medit", *resolved_cut_list.cut_list.extra_fields}}));
  return timeline.serialize(6) + "\n";
}

}  // namespace medit
