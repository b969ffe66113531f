#include "medit/element/pad_task_controller.h"

#include <algorithm>
#include <format>

#include "medit/gstutil/elements.h"

namespace medit {
namespace {

StreamKind get_pad_stream_kind(GstPad* pad) {
  const std::string_view pad_name = GST_PAD_NAME(pad);
  if (pad_name == "video") return StreamKind::video;
  return pad_name.starts_with("audio") ? StreamKind::audio : StreamKind::subtitle;
}

/// Returns GST_CLOCK_TIME_NONE if `segment` has neither a stop position nor a duration.
GstClockTime get_segment_end(const GstSegment& segment) {
  return std::min(segment.stop, segment.duration);
}

}  // namespace

PadTaskController::PadContext::PadContext(PadTaskController& owner, GstPad* pad)
    : controller{owner}, stream{pad, get_pad_stream_kind(pad)} {}

PadTaskController::PadTaskController(GstElement* element, const GeneratorFactory& make_generator)
    : element_{element}, generator_{make_generator(error_reporter_)} {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  for (const GList* pad_node = element->srcpads; pad_node; pad_node = pad_node->next)
    pad_contexts_.emplace_back(*this, static_cast<GstPad*>(pad_node->data));
}

void PadTaskController::start_streaming() {
  for (const PadContext& context : pad_contexts_) {
    if (!gst_pad_is_linked(context.stream.get_pad())) continue;
    gst_stream_collection_add_stream(stream_collection_.get(),
                                     GstRef<GstStream>::ref(context.stream.get_stream()).release());
  }
  gst_element_post_message(
      element_, gst_message_new_stream_collection(GST_OBJECT(element_), stream_collection_.get()));
  const std::scoped_lock lock{seek_mutex_};
  start_tasks();
}

/// An unlinked pad's stream is not generated. If no pad is linked, the first one runs, so that
/// GST_FLOW_NOT_LINKED is reported.
void PadTaskController::start_tasks() {
  for (PadContext& context : pad_contexts_)
    context.is_active = gst_pad_is_linked(context.stream.get_pad());
  if (std::ranges::none_of(pad_contexts_, &PadContext::is_active))
    pad_contexts_.front().is_active = true;
  {
    const std::scoped_lock lock{state_mutex_};
    if (shutdown_source_.stop_requested()) return;
    primary_pad_ = &*std::ranges::find_if(pad_contexts_, &PadContext::is_active);
    running_pad_count_ = linked_pad_count_ =
        static_cast<int>(std::ranges::count_if(pad_contexts_, &PadContext::is_active));
    for (PadContext& context : pad_contexts_) context.stop_source = {};
  }
  const auto run_pad_task = [](gpointer user_data) {
    auto& context = *static_cast<PadContext*>(user_data);
    context.controller.run_task(context);
  };
  for (PadContext& context : pad_contexts_) {
    if (context.is_active)
      gst_pad_start_task(context.stream.get_pad(), run_pad_task, &context, nullptr);
  }
}

void PadTaskController::cancel_tasks() {
  const std::scoped_lock lock{state_mutex_};
  for (const PadContext& context : pad_contexts_) context.stop_source.request_stop();
}

void PadTaskController::cancel_streaming() {
  shutdown_source_.request_stop();
  cancel_tasks();
}

void PadTaskController::stop_streaming() {
  std::unique_lock seek_lock{seek_mutex_};
  for (const PadContext& context : pad_contexts_) gst_pad_stop_task(context.stream.get_pad());
  seek_lock.unlock();
  if (const std::scoped_lock lock{state_mutex_}; running_pad_count_ == 0) return;
  if (generator_->is_completion_required())
    report_failure("interrupted, so the output is incomplete");
}

void PadTaskController::force_eos() {
  is_eos_forced_ = true;
  cancel_tasks();
}

void PadTaskController::run_task(PadContext& context) noexcept {
  const auto get_stop_token = [&] {
    const std::scoped_lock lock{state_mutex_};
    return context.stop_source.get_token();
  };
  const std::stop_token stop_token = get_stop_token();
  GstFlowReturn flow_return = GST_FLOW_OK;
  const bool has_completed = error_reporter_.run_and_report_errors([&] {
    try {
      stream_segment(context, stop_token);
    } catch (const FlowStopped& exception) {
      flow_return = exception.flow_return;
    }
  });
  // A seek from this thread, in a synchronous bus handler, has already restarted the task.
  if (get_stop_token() != stop_token) return;
  gst_pad_pause_task(context.stream.get_pad());

  // After an error, EOS would make a muxer finalize a file that appears complete.
  if (error_reporter_.has_error()) return;
  if (is_eos_forced_) {
    context.stream.end_segment(gst_event_new_eos());
  } else if (has_completed && !stop_token.stop_requested()) {
    error_reporter_.run_and_report_errors([&] { finish_segment(context, flow_return); });
  }
}

void PadTaskController::stream_segment(PadContext& context, const std::stop_token& stop_token) {
  throw_if_stop_requested(stop_token);
  context.stream.start_stream(group_id_, stream_collection_.get());
  // A seek does not cancel opening, because every later segment needs the input too.
  generator_->open_input(shutdown_source_.get_token());
  const std::optional<Time> duration = generator_->get_duration();

  std::unique_lock lock{state_mutex_};
  const bool is_primary_pad = &context == primary_pad_;
  const guint32 seqnum = seqnum_;
  if (duration) segment_.duration = to_clock_time(*duration);
  GstSegment segment = segment_;
  lock.unlock();

  const TimeRange output_range{
      from_clock_time(segment.start),
      from_clock_time(std::min(get_segment_end(segment), to_clock_time(kMaxTime)))};
  const Time timestamp_offset = generator_->get_timestamp_offset(context.stream.get_pad());
  const SampleCallback push_sample = [&](Sample sample) {
    if (is_primary_pad) {
      const Time position = from_clock_time(sample.buffer->pts) - timestamp_offset;
      advance_position(position);
      generator_->on_position(position);
    }
    throw_if_stop_requested(stop_token);
    context.stream.push_sample(std::move(sample));
  };
  const StreamGenerator::Request request{context.stream.get_pad(), output_range, is_primary_pad,
                                         stop_token, push_sample};
  segment.position = segment.start += to_clock_time(timestamp_offset);
  context.stream.start_segment(segment, seqnum, generator_->make_sticky_events(request));
  if (output_range.get_duration() <= 0s) return;
  generator_->generate_stream(request);
  if (is_primary_pad && duration) advance_position(output_range.end);
}

void PadTaskController::advance_position(Time position) {
  const std::scoped_lock lock{state_mutex_};
  segment_.position = std::max(segment_.position, to_clock_time(position));
}

void PadTaskController::finish_segment(PadContext& context, GstFlowReturn flow_return) {
  if (flow_return == GST_FLOW_FLUSHING) return;
  std::unique_lock lock{state_mutex_};
  const bool is_last_pad = --running_pad_count_ == 0;
  const bool are_all_pads_unlinked = flow_return == GST_FLOW_NOT_LINKED && --linked_pad_count_ == 0;
  const GstSegment segment = segment_;
  const guint32 seqnum = seqnum_;
  lock.unlock();

  if (are_all_pads_unlinked || flow_return < GST_FLOW_EOS) {
    report_failure(std::format("streaming stopped downstream of the {} pad ({})",
                               GST_PAD_NAME(context.stream.get_pad()),
                               gst_flow_get_name(flow_return)));
    return;
  }
  if ((segment.flags & GST_SEGMENT_FLAG_SEGMENT) == 0) {
    context.stream.end_segment(gst_event_new_eos());
    return;
  }
  const auto end_position = static_cast<gint64>(get_segment_end(segment));
  context.stream.end_segment(gst_event_new_segment_done(GST_FORMAT_TIME, end_position));
  if (!is_last_pad) return;
  GstMessage* message =
      gst_message_new_segment_done(GST_OBJECT(element_), GST_FORMAT_TIME, end_position);
  gst_message_set_seqnum(message, seqnum);
  gst_element_post_message(element_, message);
}

void PadTaskController::report_failure(std::string_view cause) {
  std::unique_lock lock{state_mutex_};
  const Time position = from_clock_time(segment_.position);
  lock.unlock();
  error_reporter_.report_error(
      {ErrorCode::processing_failed, "{}: {}", generator_->format_location(position), cause});
}

Time PadTaskController::snap_to_keyframe(Time output_time, GstSeekFlags seek_flags) {
  const std::optional<Time> duration = generator_->get_duration();
  if (!duration || output_time >= *duration) return output_time;
  const auto [previous_keyframe_time, next_keyframe_time] =
      generator_->find_adjacent_keyframes(output_time, shutdown_source_.get_token());
  const bool can_snap_before = (seek_flags & GST_SEEK_FLAG_SNAP_BEFORE) != 0;
  const bool can_snap_after = (seek_flags & GST_SEEK_FLAG_SNAP_AFTER) != 0;
  if (!can_snap_after || previous_keyframe_time == output_time || next_keyframe_time == *duration)
    return previous_keyframe_time;
  return can_snap_before && output_time - previous_keyframe_time <= next_keyframe_time - output_time
             ? previous_keyframe_time
             : next_keyframe_time;
}

bool PadTaskController::handle_seek(GstEvent* event) {
  gdouble playback_rate = 0;
  GstFormat format = GST_FORMAT_UNDEFINED;
  GstSeekFlags seek_flags = GST_SEEK_FLAG_NONE;
  GstSeekType start_type = GST_SEEK_TYPE_NONE;
  GstSeekType stop_type = GST_SEEK_TYPE_NONE;
  gint64 start_position = 0;
  gint64 stop_position = 0;
  gst_event_parse_seek(event, &playback_rate, &format, &seek_flags, &start_type, &start_position,
                       &stop_type, &stop_position);
  if (!generator_->can_seek() || format != GST_FORMAT_TIME || playback_rate <= 0 ||
      (seek_flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE) != 0) {
    return false;
  }
  const guint32 seqnum = gst_event_get_seqnum(event);
  const std::scoped_lock seek_lock{seek_mutex_};
  if (shutdown_source_.stop_requested()) return false;
  // A pipeline sends the same seek upstream from each of its sinks.
  if (const std::scoped_lock lock{state_mutex_}; seqnum == seqnum_) return true;

  const auto compute_segment = [&]() -> std::optional<GstSegment> {
    const std::scoped_lock lock{state_mutex_};
    GstSegment segment = segment_;
    if (start_type == GST_SEEK_TYPE_NONE) segment.start = segment.position;
    const bool is_valid =
        gst_segment_do_seek(&segment, playback_rate, format, seek_flags, start_type, start_position,
                            stop_type, stop_position, nullptr);
    return is_valid ? std::optional{segment} : std::nullopt;
  };
  const std::optional<GstSegment> requested_segment = compute_segment();
  if (!requested_segment) return false;
  GstClockTime position = requested_segment->start;
  if ((seek_flags & GST_SEEK_FLAG_KEY_UNIT) != 0) {
    position = std::min(to_clock_time(snap_to_keyframe(from_clock_time(position), seek_flags)),
                        requested_segment->stop);
  }

  const auto push_flush_event = [&](const GstRef<GstEvent>& flush_event) {
    if ((seek_flags & GST_SEEK_FLAG_FLUSH) == 0) return;
    gst_event_set_seqnum(flush_event.get(), seqnum);
    for (const PadContext& context : pad_contexts_)
      gst_pad_push_event(context.stream.get_pad(), gst_event_ref(flush_event.get()));
  };
  cancel_tasks();
  push_flush_event(GstRef<GstEvent>{gst_event_new_flush_start()});
  for (const PadContext& context : pad_contexts_) gst_pad_pause_task(context.stream.get_pad());
  push_flush_event(GstRef<GstEvent>{gst_event_new_flush_stop(TRUE)});

  // The segment is recomputed, because its base depends on the position where the tasks paused.
  GstSegment segment = compute_segment().value_or(*requested_segment);
  segment.start = segment.time = segment.position = position;
  {
    const std::scoped_lock lock{state_mutex_};
    segment_ = segment;
    seqnum_ = seqnum;
  }
  is_eos_forced_ = false;
  if ((seek_flags & GST_SEEK_FLAG_SEGMENT) != 0) {
    GstMessage* message = gst_message_new_segment_start(GST_OBJECT(element_), GST_FORMAT_TIME,
                                                        static_cast<gint64>(position));
    gst_message_set_seqnum(message, seqnum);
    gst_element_post_message(element_, message);
  }
  start_tasks();
  return true;
}

bool PadTaskController::handle_query(GstQuery* query) {
  const gint64 duration = generator_->get_duration().value_or(-1ns).count();
  const std::scoped_lock lock{state_mutex_};
  GstFormat format = GST_FORMAT_UNDEFINED;
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_DURATION:
      gst_query_parse_duration(query, &format, nullptr);
      if (format != GST_FORMAT_TIME || duration < 0) return false;
      gst_query_set_duration(query, format, duration);
      return true;
    case GST_QUERY_POSITION:
      gst_query_parse_position(query, &format, nullptr);
      if (format != GST_FORMAT_TIME) return false;
      gst_query_set_position(query, format, static_cast<gint64>(segment_.position));
      return true;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking(query, &format, nullptr, nullptr, nullptr);
      gst_query_set_seeking(query, format, format == GST_FORMAT_TIME && generator_->can_seek(), 0,
                            format == GST_FORMAT_TIME ? duration : -1);
      return true;
    case GST_QUERY_SEGMENT:
      gst_query_set_segment(query, segment_.rate, GST_FORMAT_TIME,
                            static_cast<gint64>(segment_.start),
                            static_cast<gint64>(get_segment_end(segment_)));
      return true;
    case GST_QUERY_LATENCY:
      gst_query_set_latency(query, FALSE, 0, GST_CLOCK_TIME_NONE);
      return true;
    default:
      return false;
  }
}

}  // namespace medit
