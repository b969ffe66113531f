#include "medit/element/edit_generator.h"

#include <format>

#include "medit/element/error_reporter.h"
#include "medit/mux/moov_patcher.h"
#include "medit/mux/toc.h"
#include "medit/session/tag_filter.h"
#include "medit/subtitles/subtitle_renderer.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Returns a callback that inserts an empty cue before a first cue with a positive PTS. Otherwise
/// an MP4 muxer delays the track with an edit list, and truncates the last cue.
SampleCallback make_cue_callback(const StreamGenerator::Request& request) {
  return
      [&on_sample = request.on_sample,
       needs_leading_cue = MoovPatcher::from_src_pad(request.pad) != nullptr](Sample cue) mutable {
        if (std::exchange(needs_leading_cue, false) && cue.buffer->pts > 0) {
          const Buffer empty_cue = make_buffer(Bytes{0});
          empty_cue->pts = 0;
          empty_cue->duration = cue.buffer->pts;
          on_sample({cue.caps, empty_cue});
        }
        on_sample(std::move(cue));
      };
}

PadRole get_pad_role(GstPad* pad) {
  return PadRole::from_pad_name(GST_PAD_NAME(pad)).value_or(PadRole{});
}

}  // namespace

OptionSpecs EditOptions::get_option_specs() {
  CutListOptions& cut_list_options = request.cut_list_options;
  return {
      {"location", "Path of the source video", &request.source_path},
      {"cuts", "Path of the cut list: JSON, OpenTimelineIO, EDL or CSV", &request.cut_list_path},
      {"cuts-text", "Text to parse instead of the contents of the cuts file",
       &request.cut_list_text},
      {"timecode-rate", "Frame rate of the cut list's timecodes, such as 25 or 29.97",
       &cut_list_options.timecode_rate},
      {"start-timecode", "Timecode of the source's first frame, such as 01:00:00:00",
       &cut_list_options.start_timecode},
      {"flatten", "Keep the cuts of a timeline that also has dissolves, gaps or speed changes",
       &cut_list_options.flatten},
      {"prediction", "Treat the cut list as a model's prediction, whose invalid cuts are skipped",
       &cut_list_options.is_prediction},
      {"video-track", "Index of the source's video track, from 0", &request.video_track_index, 0,
       G_MAXINT},
      {"fade", "Duration of the audio fade on each side of a splice point", &fade_duration, 0, 1},
      {"keep-metadata", "Copy the source file's tags, such as its title and date", &keep_metadata}};
}

std::optional<PadRole> PadRole::from_pad_name(std::string_view pad_name) {
  if (pad_name == "video") return PadRole{{StreamKind::video}};
  if (pad_name == "audio") return PadRole{{StreamKind::audio}};
  if (pad_name == "rationale") return PadRole{{StreamKind::subtitle}, true};
  const auto match_groups = regex_search_icase(R"(^(audio|subtitle)_(\d{1,3})$)", pad_name);
  if (match_groups.empty()) return {};
  return PadRole{{match_groups[1] == "audio" ? StreamKind::audio : StreamKind::subtitle,
                  std::stoi(match_groups[2])}};
}

EditGenerator::EditGenerator(GstElement* element, EditOptions options)
    : element_{element}, options_{std::move(options)} {
  if (options_.request.source_path.empty())
    throw Error{ErrorCode::read_failed,
                "property location is not set: expected the path of the source video"};
  if (options_.request.cut_list_path.empty())
    throw Error{ErrorCode::read_failed,
                "property cuts is not set: expected the path of the cut list"};
}

/// Opening reads packets around every cut, so it runs on the first streaming thread and not in the
/// state change.
void EditGenerator::open_input(const std::stop_token& stop_token) {
  std::unique_lock lock{open_mutex_};
  if (open_error_) std::rethrow_exception(open_error_);
  if (is_session_open_) return;
  try {
    session_ = std::make_unique<EditSession>(options_.request, stop_token);
  } catch (const Error&) {
    open_error_ = std::current_exception();
    throw;
  }
  is_session_open_ = true;
  lock.unlock();

  const Timeline& timeline = session_->get_timeline();
  for (const std::string& warning : timeline.warnings) post_warning(element_, warning);
  gst_element_post_message(element_, gst_message_new_duration_changed(GST_OBJECT(element_)));
  gst_element_post_message(
      element_, gst_message_new_toc(GST_OBJECT(element_), make_toc(timeline).get(), FALSE));
}

std::optional<Time> EditGenerator::get_duration() const {
  return is_session_open_ ? std::optional{session_->get_timeline().get_duration()} : std::nullopt;
}

std::vector<GstRef<GstEvent>> EditGenerator::make_sticky_events(const Request& request) {
  std::vector<GstRef<GstEvent>> events;
  const auto add_tags = [&](GstRef<GstTagList> tags) {
    if (!gst_tag_list_is_empty(tags.get())) events.emplace_back(gst_event_new_tag(tags.release()));
  };
  const PadRole role = get_pad_role(request.pad);
  if (role.is_rationale) {
    add_tags(GstRef<GstTagList>{gst_tag_list_new(GST_TAG_TITLE, "Rationale", nullptr)});
  } else if (role.stream_id.kind != StreamKind::video) {
    add_tags(filter_track_tags(
        session_->get_sources().get_stream_info(role.stream_id, request.stop_token)));
  } else {
    const StreamInfo& stream_info =
        session_->get_first_source().get_video_track().get_stream_info();
    if (options_.keep_metadata) add_tags(filter_file_tags(stream_info));
    add_tags(filter_track_tags(stream_info));
  }
  if (request.is_primary_pad)
    events.emplace_back(gst_event_new_toc(make_toc(session_->get_timeline()).get(), FALSE));
  return events;
}

void EditGenerator::generate_stream(const Request& request) {
  const Timeline& timeline = session_->get_timeline();
  if (request.is_primary_pad)
    next_clip_index_ = timeline.find_clip_index(request.output_range.start);
  const auto [stream_id, is_rationale] = get_pad_role(request.pad);
  if (stream_id.kind == StreamKind::video) {
    generate_video(request);
    return;
  }
  if (is_rationale) {
    render_rationales(timeline, request.output_range, make_cue_callback(request));
    return;
  }

  const std::string& source_path = session_->get_first_source().get_path();
  const Caps caps = session_->get_sources().get_stream_info(stream_id, request.stop_token).caps;
  if (stream_id.kind == StreamKind::audio && (caps || stream_id.index == 0)) {
    if (!caps && request.output_range.start == 0s)
      post_warning(element_, std::format("{} has no audio track; the edit is silent", source_path));
    generate_audio(request, {stream_id.index, options_.fade_duration});
    return;
  }
  if (!is_text_subtitle(caps)) {
    throw Error{ErrorCode::unsupported_format,
                "{}: there is no {} track {}{}",
                source_path,
                get_stream_kind_name(stream_id.kind),
                stream_id.index,
                caps ? " in a text format" : ""};
  }
  const bool has_dropped_styling =
      render_subtitles(*session_, stream_id.index, request.output_range, request.stop_token,
                       make_cue_callback(request));
  if (has_dropped_styling && is_completion_required()) {
    post_warning(element_, std::format("{}: the styling of subtitle track {} is dropped",
                                       source_path, stream_id.index));
  }
}

void EditGenerator::on_position(Time position) {
  const std::vector<Clip>& clips = session_->get_timeline().clips;
  while (next_clip_index_ < clips.size() && clips[next_clip_index_].output_start_time <= position)
    post_cut_message(clips[next_clip_index_++]);
}

void EditGenerator::post_cut_message(const Clip& clip) {
  const TimeRange output_range = clip.get_output_range();
  const std::string& source_path = session_->get_sources().get_source(clip.file_index).get_path();
  GstStructure* structure =
      gst_structure_new("medit-cut", "cut", G_TYPE_INT, clip.cut_number,                        //
                        "output-start", G_TYPE_UINT64, to_clock_time(output_range.start),       //
                        "output-end", G_TYPE_UINT64, to_clock_time(output_range.end),           //
                        "source-start", G_TYPE_UINT64, to_clock_time(clip.source_range.start),  //
                        "source-end", G_TYPE_UINT64, to_clock_time(clip.source_range.end),      //
                        "source", G_TYPE_STRING, source_path.c_str(),                           //
                        "rationale", G_TYPE_STRING, clip.rationale.c_str(), nullptr);
  gst_element_post_message(element_, gst_message_new_element(GST_OBJECT(element_), structure));
}

TimeRange EditGenerator::find_adjacent_keyframes(Time output_time,
                                                 const std::stop_token& stop_token) {
  return session_->find_adjacent_keyframes(output_time, stop_token);
}

std::string EditGenerator::format_location(Time position) const {
  if (!is_session_open_) return options_.request.cut_list_path;
  const Timeline& timeline = session_->get_timeline();
  return std::format("{}: cut {}", options_.request.cut_list_path,
                     timeline.clips[timeline.find_clip_index(position)].cut_number);
}

}  // namespace medit
