#include "medit/render/render.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "medit/gstutil/error_message.h"
#include "medit/render/output_layout.h"
#include "medit/util/atomic_file.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr Time kBusPollInterval = 50ms;

/// Runs meditsplice, a muxer and a sink. If `output_file` is null, it stops when meditsplice
/// posts its plan message.
class RenderPipeline {
 public:
  RenderPipeline(const RenderOptions& options, const AtomicFile* output_file)
      : options_{options}, output_file_{output_file} {}
  RenderPipeline(const RenderPipeline&) = delete;
  RenderPipeline& operator=(const RenderPipeline&) = delete;
  ~RenderPipeline() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  void link_elements(const OutputLayout& layout, const std::shared_ptr<RenderCache>& cache) {
    configure_splice_element(cache);
    ElementSpec muxer_spec{layout.format->muxer_name};
    if (layout.format->is_quicktime && output_file_) {
      muxer_spec.properties = {{"faststart", "true"},
                               {"faststart-file", output_file_->get_scratch_path()},
                               {"movie-timescale", std::to_string(layout.mp4_timescale)}};
    }
    GstElement* muxer = add_element(muxer_spec);
    gst_element_link(
        muxer,
        add_element(output_file_ ? ElementSpec{"filesink",
                                               {{"location", output_file_->get_temporary_path()}}}
                                 : ElementSpec{"fakesink"}));
    for (const std::string& pad_name : layout.pad_names) {
      if (gst_element_link_pads(splice_element_, pad_name.c_str(), muxer, nullptr)) continue;
      throw Error{ErrorCode::unsupported_format, "cannot link the {} pad to {}", pad_name,
                  layout.format->muxer_name};
    }
  }

  /// Stores the plan in `result`, and appends the pipeline's warnings to it.
  void run_pipeline(RenderResult& result) {
    // A failed state change posts an error, which the loop receives.
    gst_element_set_state(pipeline_.get(), output_file_ ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    while (!is_finished_) {
      if (options_.stop_token.stop_requested()) {
        throw Error{ErrorCode::processing_failed, "{}: interrupted; {} was not written",
                    options_.cut_list->format_location(cut_number_), options_.output_path};
      }
      const GstRef<GstMessage> message = pop_message(kBusPollInterval);
      options_.on_progress(query_progress());
      if (message) handle_message(message.get(), result);
    }
    // filesink flushes and closes the file in this state change, which can fail too.
    gst_element_set_state(pipeline_.get(), GST_STATE_READY);
    while (const GstRef<GstMessage> message = pop_message(0s)) {
      if (output_file_ && is_error_message(message.get())) throw to_error(message.get());
    }
  }

 private:
  GstElement* add_element(const ElementSpec& element_spec) {
    const Element element = make_element(element_spec);
    gst_bin_add(GST_BIN(pipeline_.get()), element.get());
    return element.get();
  }

  void configure_splice_element(const std::shared_ptr<RenderCache>& cache) {
    const RenderSettings& settings = options_.settings;
    splice_element_ = add_element({"meditsplice"});
    g_object_set(splice_element_, "location", options_.source_path.c_str(),              //
                 "cuts", options_.cut_list->path.c_str(),                                //
                 "video-track", options_.video_track_index,                              //
                 "fade", to_clock_time(from_seconds(settings.fade_duration_ms / 1000)),  //
                 "keep-metadata", gboolean{settings.keep_metadata},                      //
                 "quality", static_cast<int>(settings.splice_settings.quality),          //
                 "encoder", settings.splice_settings.encoder_description.c_str(),        //
                 "reencode", gboolean{settings.splice_settings.reencode},                //
                 "verify", gboolean{settings.splice_settings.verify}, nullptr);
    set_edit_context(splice_element_, {options_.cut_list, cache});
  }

  [[nodiscard]] GstRef<GstMessage> pop_message(Time timeout) const {
    return GstRef<GstMessage>{
        gst_bus_timed_pop(GST_ELEMENT_BUS(pipeline_.get()), to_clock_time(timeout))};
  }

  void handle_message(GstMessage* message, RenderResult& result) {
    if (is_error_message(message)) throw to_error(message);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
      is_finished_ = true;
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
      options_.on_warning(result.warnings.emplace_back(get_message_text(message)));
    } else if (gst_message_has_name(message, PlanSummary::kMessageName)) {
      result.plan_summary = parse_plan_message(message);
      is_finished_ = output_file_ == nullptr;
    } else if (gst_message_has_name(message, "medit-cut")) {
      gst_structure_get_int(gst_message_get_structure(message), "cut", &cut_number_);
    }
  }

  [[nodiscard]] double query_progress() const {
    gint64 position_ns = 0;
    gint64 duration_ns = 0;
    if (!gst_element_query_position(splice_element_, GST_FORMAT_TIME, &position_ns) ||
        !gst_element_query_duration(splice_element_, GST_FORMAT_TIME, &duration_ns)) {
      return 0;
    }
    return static_cast<double>(position_ns) / static_cast<double>(duration_ns);
  }

  [[nodiscard]] Error to_error(GstMessage* message) const {
    const std::string write_error_message = output_file_ ? output_file_->probe_write_error() : "";
    if (write_error_message.empty() && GST_MESSAGE_SRC(message) == GST_OBJECT(splice_element_))
      return {get_error_code(message, ErrorCode::processing_failed), "{}",
              get_message_text(message)};
    return {ErrorCode::write_failed, "{}: cannot be written: {}", options_.output_path,
            write_error_message.empty() ? get_message_text(message) : write_error_message};
  }

  const RenderOptions& options_;
  const AtomicFile* output_file_;
  const Element pipeline_ = Element::ref(gst_pipeline_new(nullptr));
  GstElement* splice_element_ = nullptr;
  int cut_number_ = 1;
  bool is_finished_ = false;
};

}  // namespace

RenderResult render_edit(const RenderOptions& options) {
  const auto cache = options.cache ? options.cache : std::make_shared<RenderCache>(0);
  const OutputLayout layout = plan_output_layout(options, *cache);
  MEDIT_INFO(render, "rendering cut list {}, source {}, output {}: muxer {}, pads {}",
             options.cut_list->path, options.source_path,
             options.is_dry_run ? "a dry run" : options.output_path, layout.format->muxer_name,
             layout.pad_names);
  check_destination_path(options.output_path, layout.input_paths);
  std::optional<AtomicFile> output_file;
  if (!options.is_dry_run)
    output_file.emplace(options.output_path, layout.input_paths, options.temporary_file_prefix);

  RenderResult result{.warnings = layout.warnings};
  std::ranges::for_each(result.warnings, options.on_warning);
  RenderPipeline pipeline{options, output_file ? &*output_file : nullptr};
  pipeline.link_elements(layout, cache);
  pipeline.run_pipeline(result);
  if (!output_file) return result;
  result.output_bytes = std::filesystem::file_size(output_file->get_temporary_path());
  output_file->commit_file();
  MEDIT_INFO(render, "wrote {} bytes to {}", result.output_bytes, options.output_path);
  return result;
}

}  // namespace medit
