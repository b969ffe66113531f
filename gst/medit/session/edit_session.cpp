#include "medit/session/edit_session.h"

#include "medit/decode/frame_decoder.h"
#include "medit/util/log.h"

namespace medit {
namespace {

CutList load_cut_list(const EditRequest& request) {
  if (request.edit_context.cut_list) return *request.edit_context.cut_list;
  const std::string& cut_list_path = request.cut_list_path;
  return parse_cut_list(
      request.cut_list_text.empty() ? read_cut_list_text(cut_list_path) : request.cut_list_text,
      cut_list_path, request.cut_list_options);
}

}  // namespace

EditSession::EditSession(const EditRequest& request, const std::stop_token& stop_token)
    : EditSession{request, load_cut_list(request), 0s, stop_token} {}

EditSession::EditSession(const EditRequest& request, CutList cut_list, Time output_start_time,
                         const std::stop_token& stop_token)
    : render_cache_{request.edit_context.render_cache ? request.edit_context.render_cache
                                                      : std::make_shared<RenderCache>(0)},
      cut_list_{std::move(cut_list)},
      sources_{cut_list_, request.source_path, request.video_track_index, *render_cache_,
               stop_token} {
  timeline_ = make_timeline(
      cut_list_,
      [&](const Cut& cut) {
        const std::size_t source_index = sources_.get_source_index(cut);
        MediaFile& source = sources_.get_source(source_index);
        return SourceFrames{source_index, source.get_video_track().get_frame_rate(),
                            source.get_start_timecode(), [&source, &stop_token](Time source_time) {
                              return with_error_context(source.get_path(), [&] {
                                return source.find_frame(source_time, stop_token);
                              });
                            }};
      },
      output_start_time);
}

void EditSession::visit_group_source(const std::vector<ClipRange>& clip_ranges,
                                     const std::stop_token& stop_token,
                                     const std::function<void(MediaFile&)>& visitor) {
  try {
    visit_clip_source(*clip_ranges[0].clip, visitor);
  } catch (const Error& error) {
    if (error.code != ErrorCode::corrupt_stream || clip_ranges.size() == 1) throw;
    MEDIT_INFO(session, "decoding {} ranges separately to locate the corrupt range: {}",
               clip_ranges.size(), error.what());
    for (const ClipRange& clip_range : clip_ranges) verify_range(clip_range, 1, stop_token);
    throw;
  }
}

void EditSession::verify_range(const ClipRange& clip_range, unsigned thread_count,
                               const std::stop_token& stop_token) {
  visit_clip_source(*clip_range.clip, [&](MediaFile& source) {
    decode_frames(source.get_video_track(), clip_range.source_range, thread_count, stop_token,
                  [](Time, const Sample&) {});
  });
}

Sample EditSession::get_first_frame(const std::stop_token& stop_token) {
  const std::scoped_lock lock{first_frame_mutex_};
  if (first_frame_.buffer) return first_frame_;
  const Clip& clip = timeline_.clips[0];
  visit_clip_source(clip, [&](MediaFile& source) {
    const auto keyframe =
        source.get_video_track()
            .read_range({clip.first_frame_pts, clip.first_frame_pts + 1ns}, stop_token)
            .read_packet();
    const Time pts = keyframe && keyframe->is_displayed ? keyframe->pts : clip.first_frame_pts;
    decode_frames(source.get_video_track(), {pts, pts + 1ns}, 1, stop_token,
                  [&](Time, Sample frame) { first_frame_ = std::move(frame); });
    if (!first_frame_.buffer)
      throw Error{ErrorCode::corrupt_stream, "cannot decode the first frame, at {}",
                  format_time(pts)};
  });
  return first_frame_;
}

TimeRange EditSession::find_adjacent_keyframes(Time output_time,
                                               const std::stop_token& stop_token) {
  const Clip& clip = timeline_.clips[timeline_.find_clip_index(output_time)];
  const Time source_time = std::min(clip.to_source_time(output_time), clip.source_range.end - 1ns);
  TimeRange gop_range = clip.get_output_range();
  visit_clip_source(clip, [&](MediaFile& source) {
    PacketCursor cursor =
        source.get_video_track().read_range({source_time, clip.source_range.end}, stop_token);
    while (const auto packet = cursor.read_packet()) {
      if (!packet->is_random_access_point() || !packet->is_displayed_during(clip.source_range))
        continue;
      if (packet->pts > source_time) {
        gop_range.end = clip.to_output_time(packet->pts);
        break;
      }
      gop_range.start = clip.to_output_time(packet->pts);
    }
  });
  return gop_range;
}

}  // namespace medit
