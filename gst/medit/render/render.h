#pragma once

#include <functional>
#include <memory>

#include "medit/audio/audio_renderer.h"
#include "medit/splice/plan_summary.h"

namespace medit {

/// The render settings that are shared by all edits of a batch.
struct RenderSettings {
  /// The audio tracks to render, in the syntax of select_tracks().
  std::string audio_track_selection = "all";
  /// The subtitle tracks to render, in the syntax of select_tracks().
  std::string subtitle_track_selection = "all";
  SpliceSettings splice_settings;
  double fade_duration_ms = to_seconds(kDefaultFadeDuration) * 1000;
  bool add_rationales = false;  ///< If true, the cuts' rationales become a subtitle track.
  bool keep_metadata = false;
};

struct RenderOptions {
  std::string source_path;
  std::shared_ptr<const CutList> cut_list;
  /// The path of the output file, whose extension selects the container. It may be empty in a dry
  /// run, which then plans for MP4.
  std::string output_path;
  RenderSettings settings;
  int video_track_index = 0;
  bool is_dry_run = false;  ///< If true, render_edit() returns the plan and writes no file.
  /// The open sources and encoded segments that are shared with other renders. It may be null.
  std::shared_ptr<RenderCache> cache;
  /// The name prefix of the temporary file that AtomicFile creates.
  std::string temporary_file_prefix = ".medit-";
  std::stop_token stop_token;
  std::function<void(std::string_view)> on_warning = [](std::string_view) {};
  std::function<void(double progress_ratio)> on_progress = [](double) {};
};

struct RenderResult {
  PlanSummary plan_summary;
  std::vector<std::string> warnings;
  std::uintmax_t output_bytes = 0;
};

/// Renders `options.cut_list` to `options.output_path` with a meditsplice pipeline. On an error or
/// a stop request it throws, and leaves the output path unchanged. It never overwrites an input.
/// GStreamer must be initialized, with the medit plugin registered.
RenderResult render_edit(const RenderOptions& options);

}  // namespace medit
