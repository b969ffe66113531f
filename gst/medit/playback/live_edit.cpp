#include "medit/playback/live_edit.h"

#include <format>

#include "medit/gstutil/ordered_pool.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// The time allowed from a cut's arrival to its first decoded frame, including a margin.
constexpr Time kCutStartLatency = 400ms;

}  // namespace

LiveEdit::LiveEdit(const std::string& source_path)
    : edit_request_{.source_path = source_path,
                    .edit_context = {.render_cache = std::make_shared<RenderCache>(0)}} {}

EditSession LiveEdit::make_session(const ScheduledCut& scheduled_cut,
                                   const std::stop_token& stop_token) const {
  return {edit_request_,
          {.path = "the model's response", .cuts = {scheduled_cut.cut}},
          scheduled_cut.output_start_time,
          stop_token};
}

void LiveEdit::prepare_decoders(const std::stop_token& stop_token) {
  EditSession session = make_session({.cut = {1, 0s, kMaxTime}}, stop_token);
  video_caps_ = get_playback_caps(session, stop_token);
  try {
    render_audio(session, {}, {0s, 1ms}, stop_token, [](const Sample&) {});
  } catch (const Error& error) {
    // The error matters only if audio is played, and play_audio() then throws it again.
    MEDIT_INFO(playback, "ignoring an audio decoder initialisation error: {}", error.what());
  }
}

std::vector<std::string> LiveEdit::add_cut(TimeRange source_range, int cut_number,
                                           std::optional<Time> running_time,
                                           const std::stop_token& stop_token) {
  ScheduledCut scheduled_cut{{cut_number, source_range.start, source_range.end},
                             edit_duration_,
                             scheduled_cuts_.empty() ? 0s : scheduled_cuts_.back().playback_delay};
  if (running_time) {
    scheduled_cut.playback_delay =
        std::max(scheduled_cut.playback_delay,
                 *running_time + kCutStartLatency - scheduled_cut.output_start_time);
  }
  try {
    const EditSession session = make_session(scheduled_cut, stop_token);
    MEDIT_DEBUG(playback, "cut {}: source range [{}, {}), output start {}, delay {}", cut_number,
                format_time(source_range.start), format_time(source_range.end),
                format_time(scheduled_cut.output_start_time),
                format_time(scheduled_cut.playback_delay));
    const std::scoped_lock lock{mutex_};
    scheduled_cuts_.push_back(scheduled_cut);
    edit_duration_ = session.get_timeline().get_duration();
    state_condition_.notify_all();
    return session.get_timeline().warnings;
  } catch (const Error& error) {
    if (error.code != ErrorCode::invalid_cut_list) throw;
    return {std::format("{}; skipped", error.what())};
  }
}

void LiveEdit::mark_edit_complete() {
  const std::scoped_lock lock{mutex_};
  if (scheduled_cuts_.empty())
    throw Error{ErrorCode::invalid_response, "the model's response contains no playable cut"};
  is_complete_ = true;
  state_condition_.notify_all();
}

bool LiveEdit::has_cuts() const {
  const std::scoped_lock lock{mutex_};
  return !scheduled_cuts_.empty();
}

std::optional<Time> LiveEdit::get_duration() const {
  const std::scoped_lock lock{mutex_};
  return is_complete_ ? std::optional{edit_duration_} : std::nullopt;
}

std::optional<LiveEdit::ScheduledCut> LiveEdit::wait_for_cut(std::size_t cut_index,
                                                             const std::stop_token& stop_token) {
  std::unique_lock lock{mutex_};
  state_condition_.wait(lock, stop_token,
                        [&] { return is_complete_ || cut_index < scheduled_cuts_.size(); });
  throw_if_stop_requested(stop_token);
  if (cut_index >= scheduled_cuts_.size()) return std::nullopt;
  return scheduled_cuts_[cut_index];
}

void LiveEdit::decode_cut(std::size_t cut_index, const std::stop_token& stop_token,
                          const SampleCallback& on_sample) {
  const std::optional<ScheduledCut> scheduled_cut = wait_for_cut(cut_index, stop_token);
  if (!scheduled_cut) return;
  // Decoding waits for the previous cut's first frame, so that it does not compete for the CPU.
  std::unique_lock lock{mutex_};
  state_condition_.wait(lock, stop_token, [&] { return started_cut_count_ >= cut_index; });
  lock.unlock();
  EditSession session = make_session(*scheduled_cut, stop_token);
  const auto on_frame = [&](Sample frame) {
    on_sample(std::move(frame));
    const std::scoped_lock state_lock{mutex_};
    started_cut_count_ = std::max(started_cut_count_, cut_index + 1);
    state_condition_.notify_all();
  };
  play_clips(session, session.get_timeline().clips, video_caps_, {0s, kMaxTime}, stop_token,
             on_frame);
}

void LiveEdit::play_video(const std::stop_token& stop_token, const DelayCallback& on_delay,
                          const SampleCallback& on_sample) {
  OrderedPool pool{CutList::kMaxCutCount, kPlaybackDecoderCount, kMaxBufferedFrameBytes,
                   std::bind_front(&LiveEdit::decode_cut, this)};
  for (std::size_t cut_index = 0; const auto scheduled_cut = wait_for_cut(cut_index, stop_token);
       ++cut_index) {
    on_delay(scheduled_cut->playback_delay);
    pool.drain_next_job(stop_token, on_sample);
  }
}

void LiveEdit::play_audio(const std::stop_token& stop_token, const DelayCallback& on_delay,
                          const SampleCallback& on_sample) {
  for (std::size_t cut_index = 0; const auto scheduled_cut = wait_for_cut(cut_index, stop_token);
       ++cut_index) {
    on_delay(scheduled_cut->playback_delay);
    EditSession session = make_session(*scheduled_cut, stop_token);
    render_audio(session, {.fade_out_last_clip = true}, {0s, kMaxTime}, stop_token, on_sample);
  }
}

}  // namespace medit
