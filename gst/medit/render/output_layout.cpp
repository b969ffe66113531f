#include "medit/render/output_layout.h"

#include <format>

#include "medit/session/track_selection.h"

namespace medit {

OutputLayout plan_output_layout(const RenderOptions& options, RenderCache& cache) {
  const bool has_default_format = options.is_dry_run && options.output_path.empty();
  OutputLayout layout{
      .format = find_output_format(has_default_format ? ".mp4" : options.output_path),
      .input_paths = {options.source_path, options.cut_list->path},
      .pad_names = {"video"}};
  if (!layout.format) {
    throw Error{ErrorCode::invalid_argument, "{}: the extension must be one of {}",
                options.output_path, format_output_extensions()};
  }
  MediaFileSet sources{*options.cut_list, options.source_path, options.video_track_index, cache,
                       options.stop_token};
  if (sources.get_source_count() == 0)
    return layout;  // meditsplice reports the error for an empty cut list.
  for (std::size_t index = 0; index < sources.get_source_count(); ++index)
    layout.input_paths.push_back(sources.get_source(index).get_path());
  layout.mp4_timescale = sources.get_source(0).get_mp4_timescale();

  const RenderSettings& settings = options.settings;
  for (const int track_index :
       select_tracks(sources, StreamKind::audio, settings.audio_track_selection, layout.warnings))
    layout.pad_names.push_back(std::format("audio_{}", track_index));
  const std::size_t audio_video_pad_count = layout.pad_names.size();
  for (const int track_index : select_tracks(sources, StreamKind::subtitle,
                                             settings.subtitle_track_selection, layout.warnings))
    layout.pad_names.push_back(std::format("subtitle_{}", track_index));
  if (settings.add_rationales) layout.pad_names.emplace_back("rationale");
  if (!layout.format->supports_subtitles && layout.pad_names.size() > audio_video_pad_count) {
    layout.warnings.push_back(
        std::format("{}: the subtitles are dropped; subtitle tracks require .mp4, .mov or .mkv",
                    options.output_path));
    layout.pad_names.resize(audio_video_pad_count);
  }
  return layout;
}

}  // namespace medit
