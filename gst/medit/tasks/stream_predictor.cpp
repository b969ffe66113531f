#include "medit/tasks/stream_predictor.h"

#include <format>

#include "medit/gstutil/caps.h"
#include "medit/timeline/time_spec.h"
#include "medit/util/log.h"

namespace medit {

StreamPredictor::StreamPredictor(const Predictor& predictor, std::string message,
                                 InputInfo input_info, CutListener listener,
                                 PredictionCallback on_prediction)
    : predictor_{predictor},
      message_{std::move(message)},
      input_info_{std::move(input_info)},
      listener_{std::move(listener)},
      on_prediction_{std::move(on_prediction)} {}

void StreamPredictor::configure_sampling(const Sample& first_frame, Time start_time) {
  constexpr Time kDefaultLiveWindowDuration = 60s;
  sampling_params_ = predictor_.get_sampling_params();
  const bool is_presampled =
      gst_structure_has_field(get_structure(first_frame.caps), kSampledCapsFieldName);
  should_keep_all_frames_ = is_presampled && sampling_params_.has_automatic_rate();
  if (is_presampled && sampling_params_.width == 0)
    sampling_params_.width = get_int_field(first_frame.caps, "width");
  sampled_frames_.range.start = start_time;
  window_duration_ = input_info_.window_duration;
  if (window_duration_ == 0s && !input_info_.is_live && input_info_.query_end_time() > start_time) {
    MEDIT_INFO(tasks, "the stream's duration is known: sending one request at end of stream");
    window_duration_ = kMaxTime;
    expected_end_time_ = start_time;
    update_expected_end_time(start_time);
    return;
  }
  if (window_duration_ == 0s)
    window_duration_ = input_info_.is_live
                           ? kDefaultLiveWindowDuration
                           : from_seconds(sampling_params_.max_frame_count /
                                          (sampling_params_.fps > 0 ? sampling_params_.fps : 1));
  MEDIT_INFO(tasks, "sending one request per window of {}", format_time(window_duration_));
  frame_selector_.emplace(sampling_params_.get_interval_seconds(window_duration_));
}

/// Recomputes the sampling interval at `stream_time`, and drops the collected frames that it no
/// longer selects. The declared duration may be a demuxer's estimate, or that of a growing file.
void StreamPredictor::update_expected_end_time(Time stream_time) {
  const Time start_time = sampled_frames_.range.start;
  const Time duration =
      std::max(input_info_.query_end_time() - start_time, (stream_time - start_time) * 5 / 4);
  expected_end_time_ = start_time + duration + 1s;
  SampleSelector frame_selector{sampling_params_.get_interval_seconds(duration)};
  std::erase_if(sampled_frames_.frames, [&](const JpegFrame& frame) {
    return !should_keep_all_frames_ && !frame_selector.select_frame(frame.display_range);
  });
  frame_selector_ = frame_selector;
}

void StreamPredictor::finalize_frames(SampledFrames& sampled_frames) const {
  const std::size_t max_frame_count = sampling_params_.frame_count > 0
                                          ? sampling_params_.frame_count
                                          : sampling_params_.max_frame_count;
  if (!should_keep_all_frames_ && sampling_params_.fps == 0)
    sampled_frames.frames = subsample_frames(sampled_frames.frames, max_frame_count);
  if (sampling_params_.has_automatic_rate() || !sampled_frames.is_entire_video) return;
  const double requested_frame_count =
      to_seconds(sampled_frames.range.get_duration()) /
      sampling_params_.get_interval_seconds(sampled_frames.range.get_duration());
  if (static_cast<double>(sampled_frames.frames.size()) + 1.5 < requested_frame_count)
    listener_.on_warning(std::format("the stream provided only {} of the {:.0f} requested frames",
                                     sampled_frames.frames.size(), requested_frame_count));
}

void StreamPredictor::push_frame(Sample frame, TimeRange display_range, Orientation orientation,
                                 const std::stop_token& stop_token) {
  if (const std::scoped_lock lock{mutex_}; request_exception_)
    std::rethrow_exception(request_exception_);
  if (!frame_selector_) configure_sampling(frame, display_range.start);
  if (expected_end_time_ && display_range.start > *expected_end_time_)
    update_expected_end_time(display_range.start);
  if (display_range.start + std::min<Time>(display_range.get_duration(), 100ms) / 2 >=
          sampled_frames_.range.start + window_duration_ &&
      !sampled_frames_.frames.empty()) {
    wait_for_response(stop_token);
    start_request(false);
    sampled_frames_.range.start = display_range.start;
  }
  sampled_frames_.range.end = display_range.end;
  if (!should_keep_all_frames_ && frame_selector_ && !frame_selector_->select_frame(display_range))
    return;

  if (!preprocessor_ || orientation != orientation_)
    preprocessor_ =
        std::make_unique<FramePreprocessor>(sampling_params_, orientation_ = orientation);
  frame.buffer.make_writable()->pts = to_clock_time(display_range.start);
  frame.buffer->duration = to_clock_time(display_range.get_duration());
  sampled_frames_.add_frame(
      to_jpeg_frame(preprocessor_->encode_jpeg(preprocessor_->convert_frame(std::move(frame)))));
}

void StreamPredictor::finish_stream(const std::stop_token& stop_token) {
  if (!has_sent_request_ && sampled_frames_.frames.empty())
    throw Error{ErrorCode::processing_failed, "the stream ended before its first frame"};
  wait_for_response(stop_token);
  if (!std::exchange(has_sent_last_request_, true)) start_request(true);
  wait_for_response(stop_token);
}

void StreamPredictor::wait_for_response(const std::stop_token& stop_token) {
  std::unique_lock lock{mutex_};
  if (!request_finished_condition_.wait(lock, stop_token, [&] { return !is_request_pending_; }))
    throw Cancelled{};
  if (request_exception_) std::rethrow_exception(request_exception_);
}

void StreamPredictor::start_request(bool is_last_request) {
  SampledFrames sampled_frames = std::exchange(sampled_frames_, {});
  sampled_frames.is_entire_video = is_last_request && !has_sent_request_;
  // In pre-sampled input the last frame may end before the video does, so the declared end time is
  // used if it is later.
  if (is_last_request)
    sampled_frames.range.end = std::max(sampled_frames.range.end, input_info_.query_end_time());
  finalize_frames(sampled_frames);
  MEDIT_DEBUG(tasks, "collected {} frames from {} to {}", sampled_frames.frames.size(),
              format_time(sampled_frames.range.start), format_time(sampled_frames.range.end));
  has_sent_request_ = true;
  const std::scoped_lock lock{mutex_};
  is_request_pending_ = true;
  request_thread_ =
      std::jthread{[this, is_last_request,
                    sampled_frames = std::move(sampled_frames)](const std::stop_token& stop_token) {
        std::exception_ptr exception;
        try {
          if (!sampled_frames.frames.empty())
            accumulated_prediction_.append_prediction(
                predictor_.predict_edit(sampled_frames, message_, stop_token, listener_));
          on_prediction_(accumulated_prediction_, is_last_request);
        } catch (...) {
          exception = std::current_exception();
        }
        const std::scoped_lock result_lock{mutex_};
        request_exception_ = exception;
        is_request_pending_ = false;
        request_finished_condition_.notify_all();
      }};
}

}  // namespace medit
