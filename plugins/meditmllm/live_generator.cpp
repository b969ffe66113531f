#include "live_generator.h"

#include <gst/base/gstbasesink.h>

#include <algorithm>

#include "medit/tasks/frame_loader.h"

namespace medit {
namespace {

bool has_synchronized_sink(GstBin* bin) {
  const auto match_synchronized_sink = [](gconstpointer element_value, gconstpointer) -> gint {
    gpointer element = g_value_get_object(static_cast<const GValue*>(element_value));
    return GST_IS_BASE_SINK(element) && gst_base_sink_get_sync(GST_BASE_SINK(element)) ? 0 : 1;
  };
  const std::unique_ptr<GstIterator, decltype(&gst_iterator_free)> iterator{
      gst_bin_iterate_recurse(bin), gst_iterator_free};
  g_auto(GValue) matching_sink = G_VALUE_INIT;
  return gst_iterator_find_custom(iterator.get(), match_synchronized_sink, &matching_sink, nullptr);
}

/// Returns the running time, if the pipeline has started to play in sync with a clock. Without
/// such a sink, as with a muxer, a stall needs no timestamp offset.
std::optional<Time> get_playback_time(GstElement* element) {
  Element pipeline = Element::ref(element);
  while (GstObject* parent = gst_object_get_parent(GST_OBJECT(pipeline.get())))
    pipeline = Element{GST_ELEMENT(parent)};
  if (!GST_IS_BIN(pipeline.get()) || !has_synchronized_sink(GST_BIN(pipeline.get()))) return {};
  GstState state = GST_STATE_NULL;
  gst_element_get_state(element, &state, nullptr, 0);
  const GstClockTime running_time = state == GST_STATE_PLAYING
                                        ? gst_element_get_current_running_time(element)
                                        : gst_element_get_start_time(pipeline.get());
  return GST_CLOCK_TIME_IS_VALID(running_time) && running_time > 0
             ? std::optional{from_clock_time(running_time)}
             : std::nullopt;
}

}  // namespace

LiveGenerator::LiveGenerator(GstElement* element, const LiveOptions& options,
                             ErrorReporter& error_reporter)
    : element_{element},
      source_path_{options.source_path},
      prediction_reporter_{element, options.prediction_options, options.output_path},
      live_edit_{source_path_} {
  prediction_reporter_.set_video_path(source_path_);
  request_thread_ = std::jthread{[this, &error_reporter](const std::stop_token& stop_token) {
    error_reporter.run_and_report_errors([&] { request_edit(stop_token); });
  }};
}

void LiveGenerator::generate_stream(const Request& request) {
  const auto set_pad_offset = [pad = request.pad](Time delay) {
    if (delay.count() != gst_pad_get_offset(pad)) gst_pad_set_offset(pad, delay.count());
  };
  if (g_str_equal(GST_PAD_NAME(request.pad), "video")) {
    live_edit_.play_video(request.stop_token, set_pad_offset, request.on_sample);
  } else {
    live_edit_.play_audio(request.stop_token, set_pad_offset, request.on_sample);
  }
}

void LiveGenerator::request_edit(const std::stop_token& stop_token) {
  live_edit_.prepare_decoders(stop_token);
  const Predictor& predictor = prediction_reporter_.get_predictor();
  const SampledFrames frames =
      load_frames(source_path_, predictor.get_sampling_params(), stop_token);
  const CutListener bus_listener = prediction_reporter_.make_listener();
  int cut_number = 0;
  bool has_retracted_played_cuts = false;
  const auto on_cut = [&](const ParsedCut& cut) {
    ++cut_number;
    if (cut.range && !has_retracted_played_cuts) {
      std::ranges::for_each(
          live_edit_.add_cut(*cut.range, cut_number, get_playback_time(element_), stop_token),
          bus_listener.on_warning);
    }
    bus_listener.on_cut(cut);
  };
  const auto on_retract = [&] {
    has_retracted_played_cuts = live_edit_.has_cuts();
    cut_number = 0;
    bus_listener.on_retract();
  };
  prediction_reporter_.report_prediction(
      predictor.predict_edit(frames, prediction_reporter_.get_editing_message(), stop_token,
                             {on_cut, on_retract, bus_listener.on_warning}),
      true);
  if (has_retracted_played_cuts)
    throw Error{ErrorCode::invalid_response, "the model retracted cuts that were already played"};
  live_edit_.mark_edit_complete();
  gst_element_post_message(element_, gst_message_new_duration_changed(GST_OBJECT(element_)));
}

}  // namespace medit
