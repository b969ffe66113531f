#include <algorithm>
#include <format>
#include <set>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Matches an event line: number, reel, channels, transition code (which Avid can omit), transition
/// duration and four timecodes.
constexpr const char* kEventPattern =
    R"(^\d+\s+(\S.*?)[ \t]+((?:[ABV]\d*|AA|NONE)(?:/\w+)?)\s+(C|D|W\d+|K ?[BO]?)?\s*(?:\(F\)\s*)?(\d+\s+)?)"
    R"((\d+(?:[:;.]\d+){3})\s+(\d+(?:[:;.]\d+){3})\s+(\d+(?:[:;.]\d+){3})\s+(\d+(?:[:;.]\d+){3})$)";
constexpr std::size_t kMaxEventLineBytes = 400;

struct EdlEvent {
  int line_number = 0;
  std::string reel_name;
  bool has_video = false;
  std::string transition;  ///< The description of the transition, or empty for a cut.
  Timecode source_in, source_out, record_in, record_out;
  std::string from_clip_name, to_clip_name, source_file_path, rationale;
  std::optional<double> speed_fps;  ///< The M2 playback speed in frames per second.
  std::vector<std::string> effects;

  [[nodiscard]] const std::string& get_clip_name() const {
    return transition.empty() || to_clip_name.empty() ? from_clip_name : to_clip_name;
  }
};

/// Returns the fields of `timecode` without the drop-frame flag. Avid declares the frame count mode
/// only for source timecodes, so record timecodes are compared field by field.
auto to_comparison_key(const Timecode& timecode) {
  return std::tuple{timecode.hours, timecode.minutes, timecode.seconds, timecode.frames};
}

auto get_event_timing(const EdlEvent& event) {
  return std::tuple{to_comparison_key(event.source_in), to_comparison_key(event.record_in),
                    to_comparison_key(event.record_out)};
}

std::string describe_transition(const std::string& transition_code, bool has_duration) {
  if (transition_code.starts_with('w')) return "a wipe";
  if (transition_code.starts_with('k')) return "a key";
  if (transition_code == "d") return "a dissolve";
  return transition_code.empty() && has_duration ? "a transition" : "";
}

std::vector<std::string> match_event(std::string_view line) {
  return line.size() > kMaxEventLineBytes
             ? std::vector<std::string>{}
             : regex_search_icase(kEventPattern, trim_whitespace(line));
}

EdlEvent read_event(const std::vector<std::string>& fields, int line_number, bool is_drop_frame) {
  const auto parse_edl_timecode = [&](std::string text) {
    std::ranges::replace(text, '.', ';');
    Timecode timecode = std::get<Timecode>(parse_time(text));
    timecode.is_drop_frame = timecode.is_drop_frame || is_drop_frame;
    return timecode;
  };
  return {.line_number = line_number,
          .reel_name = fields[1],
          .has_video = !regex_search_icase("[BV]", fields[2]).empty(),
          .transition = describe_transition(to_lowercase(fields[3]), !fields[4].empty()),
          .source_in = parse_edl_timecode(fields[5]),
          .source_out = parse_edl_timecode(fields[6]),
          .record_in = parse_edl_timecode(fields[7]),
          .record_out = parse_edl_timecode(fields[8])};
}

void read_note_line(std::string_view line, EdlEvent& event) {
  if (const auto motion_groups =
          regex_search_icase(R"(^M2\s+(\S.*?)[ \t]+(-?\d{1,4}(?:\.\d+)?)\s+\d+[:;.])",
                             line.substr(0, kMaxEventLineBytes));
      !motion_groups.empty()) {
    event.speed_fps = std::stod(motion_groups[2]);
  }
  const auto note_groups = regex_search_icase(
      R"(^\*?\s*(FROM CLIP NAME|TO CLIP NAME|SOURCE FILE|FROM CLIP|FROM FILE|COMMENT|SPLIT|ASC_SOP)\b:? *(.*))",
      line);
  if (note_groups.empty()) return;
  const std::string note_key = to_lowercase(note_groups[1]);
  if (note_key == "from clip name") {
    event.from_clip_name = note_groups[2];
  } else if (note_key == "to clip name") {
    event.to_clip_name = note_groups[2];
  } else if (note_key == "comment") {
    event.rationale += (event.rationale.empty() ? "" : "\n") + note_groups[2];
  } else if (note_key == "split" || note_key == "asc_sop") {
    event.effects.emplace_back(note_key == "split" ? "a split edit" : "a colour decision");
  } else {
    event.source_file_path = note_groups[2];
  }
}

std::vector<EdlEvent> read_events(std::string_view text) {
  std::vector<EdlEvent> events;
  bool is_drop_frame = false;
  int line_number = 0;
  for (std::string_view line : split_lines(text)) {
    ++line_number;
    line = trim_whitespace(line);
    if (line.empty() || events.size() > 4 * CutList::kMaxCutCount) continue;
    with_error_context(std::format("line {}", line_number), [&] {
      if (const auto fields = match_event(line); !fields.empty()) {
        events.push_back(read_event(fields, line_number, is_drop_frame));
      } else if (!regex_search_icase(R"(^\d+\s.*\d:\d\d:\d)", line.substr(0, kMaxEventLineBytes))
                      .empty()) {
        throw Error{ErrorCode::invalid_cut_list,
                    "malformed event: expected a reel, a track, a transition and four timecodes"};
      } else if (const auto mode_groups = regex_search_icase(R"(^FCM:?\s*(NON)?)", line);
                 !mode_groups.empty()) {
        is_drop_frame = mode_groups[1].empty();
      } else if (!events.empty()) {
        read_note_line(line, events.back());
      }
    });
  }
  if (events.empty()) throw Error{ErrorCode::invalid_cut_list, "no CMX 3600 event found"};
  // The first line of a transition has zero duration, and only marks the end of the outgoing clip.
  std::erase_if(events, [](const EdlEvent& event) {
    return to_comparison_key(event.record_in) == to_comparison_key(event.record_out);
  });
  return events;
}

Cut to_cut(const EdlEvent& event, int cut_number) {
  Cut cut{cut_number, event.source_in, event.source_out, event.rationale};
  // Clip and reel names are not necessarily files, so a source must have a file extension.
  for (const std::string& source_name : {event.get_clip_name(), event.source_file_path}) {
    if (!regex_search_icase(R"(\.([a-z][a-z0-9]{1,3}|3gp)$)", source_name).empty())
      cut.source_path = convert_file_uri_to_path(source_name);
  }
  cut.extra_fields = Json::make_object(
      {{"name",
        Json::make_string(event.get_clip_name().empty() ? event.reel_name : event.get_clip_name())},
       {"record_in", Json::make_string(format_timecode(event.record_in))},
       {"record_out", Json::make_string(format_timecode(event.record_out))}});
  if (event.speed_fps)
    cut.extra_fields->set_member("speed_fps", Json::make_number(*event.speed_fps));
  return cut;
}

/// Returns descriptions of the unsupported features of `event`: effects, a transition, a speed
/// change, and a gap or overlap after `previous_event`.
std::vector<std::string> list_unsupported_features(const EdlEvent& event,
                                                   const EdlEvent* previous_event) {
  std::vector<std::string> features = event.effects;
  if (previous_event &&
      to_comparison_key(previous_event->record_out) != to_comparison_key(event.record_in)) {
    features.emplace_back(to_comparison_key(previous_event->record_out) <
                                  to_comparison_key(event.record_in)
                              ? "a gap"
                              : "an overlap");
  }
  if (!event.transition.empty()) features.push_back(event.transition);
  if (event.speed_fps) {
    features.push_back(*event.speed_fps == 0 ? "a freeze frame"
                                             : std::format("a speed change to {} fps",
                                                           format_number(*event.speed_fps)));
  }
  return features;
}

std::string to_single_line(std::string_view text) {
  return regex_replace_icase(text, R"([\x00-\x1F]|\xC2\x85|\xE2\x80[\xA8\xA9])", " ");
}

}  // namespace

bool has_edl_event(std::string_view text) {
  return std::ranges::any_of(split_lines(text),
                             [](auto line) { return !line.empty() && !match_event(line).empty(); });
}

void read_edl_cuts(std::string_view text, CutList& cut_list) {
  cut_list.is_timeline = true;
  std::vector<EdlEvent> events = read_events(text);
  std::ranges::stable_sort(
      events, {}, [](const EdlEvent& event) { return to_comparison_key(event.record_in); });
  std::set<decltype(get_event_timing(events[0]))> video_timings;
  for (const EdlEvent& event : events) {
    if (event.has_video) video_timings.insert(get_event_timing(event));
  }

  std::set<std::string> reel_names;
  const EdlEvent* previous_event = nullptr;
  for (const EdlEvent& event : events) {
    const auto add_unsupported_feature = [&](std::string_view feature) {
      cut_list.unsupported_features.push_back(
          std::format("line {}: {}", event.line_number, feature));
    };
    if (!event.has_video) {
      if (!video_timings.contains(get_event_timing(event)))
        add_unsupported_feature("audio that is edited separately from the video");
      continue;
    }
    for (const std::string& feature :
         list_unsupported_features(event, std::exchange(previous_event, &event)))
      add_unsupported_feature(feature);
    if (!regex_search_icase("^(BL|BLK|BLACK|BARS)$", event.reel_name).empty()) {
      add_unsupported_feature("a black or colour bars event");
      continue;
    }
    cut_list.cuts.push_back(to_cut(event, static_cast<int>(cut_list.cuts.size()) + 1));
    if (cut_list.cuts.back().source_path.empty())
      reel_names.insert(event.reel_name + event.source_file_path);
  }
  if (reel_names.size() > 1)
    cut_list.warnings.push_back(format_missing_sources_warning(cut_list, reel_names.size()));
}

std::string serialize_edl_cuts(const ResolvedCutList& resolved_cut_list) {
  const bool is_drop_frame =
      std::ranges::any_of(resolved_cut_list.entries, [](const ResolvedCutList::Entry& entry) {
        const auto* cut_timecode = std::get_if<Timecode>(&entry.cut->start);
        return entry.start_timecode.is_known ? entry.start_timecode.is_drop_frame
                                             : cut_timecode && cut_timecode->is_drop_frame;
      });
  const FrameRate frame_rate = resolved_cut_list.require_frame_rate();
  const auto to_edl_timecode = [&](std::int64_t frame_index) {
    return to_timecode(frame_index, frame_rate, is_drop_frame);
  };
  std::string text =
      std::format("TITLE: {}\nFCM: {}DROP FRAME\n", to_single_line(resolved_cut_list.title),
                  to_edl_timecode(0).is_drop_frame ? "" : "NON-");
  std::int64_t record_frame_index = 0;
  int event_number = 0;
  for (const ResolvedCutList::Entry& entry : resolved_cut_list.entries) {
    const std::int64_t source_frame_index =
        frame_rate.convert_time_to_frames(entry.start_timecode.time + entry.range.start);
    const std::int64_t frame_count = frame_rate.convert_time_to_frames(entry.range.get_duration());
    text += std::format("\n{:03}  AX       V     C        {} {} {} {}\n", ++event_number,
                        format_timecode(to_edl_timecode(source_frame_index)),
                        format_timecode(to_edl_timecode(source_frame_index + frame_count)),
                        format_timecode(to_edl_timecode(record_frame_index)),
                        format_timecode(to_edl_timecode(record_frame_index + frame_count)));
    record_frame_index += frame_count;
    const std::string_view file_name = split_string(entry.media_path, "/").back();
    const std::string clip_name = file_name.empty() && resolved_cut_list.cut_list.is_timeline
                                      ? entry.get_clip_name()
                                      : std::string{file_name};
    if (!clip_name.empty())
      text += std::format("* FROM CLIP NAME: {}\n", to_single_line(clip_name));
    if (file_name != entry.media_path)
      text += std::format("* SOURCE FILE: {}\n", to_single_line(entry.media_path));
    for (const auto line : split_lines(entry.cut->rationale))
      text += std::format("* COMMENT: {}\n", to_single_line(line));
  }
  return text;
}

}  // namespace medit
