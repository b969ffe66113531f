#include "sink_state.h"

namespace medit {

SinkState::SinkState(GstBaseSink* sink, const SinkOptions& options)
    : sink_{sink},
      window_duration_{options.window_duration},
      prediction_reporter_{GST_ELEMENT(sink), options.prediction_options, options.output_path} {}

void SinkState::update_orientation(GstTagList* tags) {
  Orientation orientation = kIdentityOrientation;
  if (gst_video_orientation_from_tag(tags, &orientation)) orientation_ = orientation;
}

/// Times are relative to the first frame, whose stream time is not zero in a transport stream.
void SinkState::record_first_stream_time(const GstBuffer* frame) {
  if (first_stream_time_) return;
  const GstClockTime stream_time =
      gst_segment_to_stream_time(&sink_->segment, GST_FORMAT_TIME, frame->pts);
  first_stream_time_ =
      GST_CLOCK_TIME_IS_VALID(stream_time) && !was_flushed_ ? from_clock_time(stream_time) : 0s;
}

std::shared_ptr<StreamPredictor> SinkState::get_stream_predictor() {
  if (const std::scoped_lock lock{mutex_}; stream_predictor_) return stream_predictor_;
  GstPad* pad = GST_BASE_SINK_PAD(sink_);
  const auto query_end_time = [pad] {
    gint64 duration = 0;
    return gst_pad_peer_query_duration(pad, GST_FORMAT_TIME, &duration)
               ? std::max<Time>(Time{duration}, 0s)
               : 0s;
  };
  StreamPredictor::InputInfo input_info{.query_end_time = query_end_time,
                                        .window_duration = window_duration_};
  if (const GstRef<GstQuery> query{gst_query_new_latency()}; gst_pad_peer_query(pad, query.get())) {
    gboolean is_live = FALSE;
    gst_query_parse_latency(query.get(), &is_live, nullptr, nullptr);
    input_info.is_live = is_live;
  }
  if (const GstRef<GstQuery> query{gst_query_new_uri()}; gst_pad_peer_query(pad, query.get())) {
    g_autofree gchar* uri = nullptr;
    gst_query_parse_uri(query.get(), &uri);
    if (const std::string video_path =
            uri ? take_string(g_filename_from_uri(uri, nullptr, nullptr)) : "";
        !video_path.empty())
      prediction_reporter_.set_video_path(video_path);
  }
  prediction_reporter_.reset_cut_count();
  auto predictor = std::make_shared<StreamPredictor>(
      prediction_reporter_.get_predictor(), prediction_reporter_.get_editing_message(), input_info,
      prediction_reporter_.make_listener(),
      std::bind_front(&PredictionReporter::report_prediction, &prediction_reporter_));
  const std::scoped_lock lock{mutex_};
  return stream_predictor_ = std::move(predictor);
}

GstFlowReturn SinkState::run_interruptible_operation(
    const std::function<void(const std::stop_token&)>& operation) {
  for (;;) {
    std::unique_lock lock{mutex_};
    const std::stop_token stop_token = stop_source_.get_token();
    lock.unlock();
    try {
      operation(stop_token);
      return GST_FLOW_OK;
    } catch (const Cancelled&) {
      if (const GstFlowReturn flow_return = gst_base_sink_wait_preroll(sink_);
          flow_return != GST_FLOW_OK)
        return flow_return;
    }
  }
}

GstFlowReturn SinkState::render_frame(GstBuffer* frame) {
  if (!GST_BUFFER_PTS_IS_VALID(frame))
    throw Error{ErrorCode::unsupported_format, "an input frame has no PTS"};
  record_first_stream_time(frame);
  const GstClockTime stream_time =
      gst_segment_to_stream_time(&sink_->segment, GST_FORMAT_TIME, frame->pts);
  if (!GST_CLOCK_TIME_IS_VALID(stream_time)) return GST_FLOW_OK;  // The frame precedes the segment.
  const Time start_time =
      std::max<Time>(from_clock_time(stream_time) - first_stream_time_.value_or(0s), 0s);
  const TimeRange display_range{
      start_time,
      start_time + (GST_BUFFER_DURATION_IS_VALID(frame) ? from_clock_time(frame->duration) : 0s)};
  return run_interruptible_operation([&](const std::stop_token& stop_token) {
    get_stream_predictor()->push_frame({caps_, Buffer::ref(frame)}, display_range, orientation_,
                                       stop_token);
  });
}

GstFlowReturn SinkState::finish_stream() {
  return run_interruptible_operation([&](const std::stop_token& stop_token) {
    get_stream_predictor()->finish_stream(stop_token);
  });
}

void SinkState::interrupt_wait() {
  const std::scoped_lock lock{mutex_};
  stop_source_.request_stop();
}

void SinkState::resume_waiting() {
  const std::scoped_lock lock{mutex_};
  stop_source_ = {};
}

void SinkState::discard_request() {
  was_flushed_ = true;
  // The destructor of `previous_predictor` joins its thread after mutex_ is unlocked.
  std::shared_ptr<StreamPredictor> previous_predictor;
  const std::scoped_lock lock{mutex_};
  previous_predictor.swap(stream_predictor_);
}

}  // namespace medit
