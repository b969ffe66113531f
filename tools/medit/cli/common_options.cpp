#include "cli/common_options.h"

#include <algorithm>
#include <format>
#include <set>

#include "cli/console.h"
#include "medit/timeline/conversion.h"
#include "medit/util/strings.h"

namespace medit {

Option declare_output_option(Command& command, std::string& output_path,
                             const std::string& extension_list,
                             const std::function<bool(const std::string&)>& is_path_supported) {
  return command.add_option("-o,--output", output_path, "The output file: " + extension_list)
      .set_validator([=](const std::string& path) {
        if (!is_path_supported(path))
          throw Error{ErrorCode::invalid_argument, "{} must end in one of {}", path,
                      extension_list};
      });
}

void declare_cut_list_options(Command& command, std::string& cut_list_path,
                              CutListOptions& cut_list_options) {
  command.add_option("CUTS", cut_list_path, "The cut list: " + format_cut_list_extensions())
      .set_required();
  command
      .add_option("--fps", cut_list_options.timecode_rate,
                  "The frame rate of the cut list's timecodes")
      .set_validator(parse_frame_rate);
  command
      .add_option("--start-timecode", cut_list_options.start_timecode,
                  "The timecode of the video's first frame")
      .set_validator(parse_time);
}

void declare_render_options(Command& command, RenderSettings& render_settings,
                            CutListOptions& cut_list_options) {
  command.add_flag("--flatten", cut_list_options.flatten,
                   "Keep the cuts of a timeline that also has dissolves, gaps or speed changes");
  command.add_enum_option("-q,--quality", render_settings.splice_settings.quality, kQualityNames,
                          kQualityHelp);
  command.add_option("--encoder", render_settings.splice_settings.encoder_description,
                     kEncoderHelp);
  command
      .add_option("--fade", render_settings.fade_duration_ms,
                  "Milliseconds of audio fade on each side of a splice point")
      .set_range(0, 1000)
      .show_default_value();
  command.add_flag("--reencode", render_settings.splice_settings.reencode, kReencodeHelp);
  command.add_flag("--verify", render_settings.splice_settings.verify, kVerifyHelp);
  const Option audio_option =
      command
          .add_option("--audio", render_settings.audio_track_selection,
                      "The audio tracks: all, none, or a list such as 0,2 or eng")
          .show_default_value();
  command
      .add_flag(
          "--no-audio", [&render_settings] { render_settings.audio_track_selection = "none"; },
          "Omit the audio")
      .exclude_option(audio_option);
  command
      .add_option("--subtitles", render_settings.subtitle_track_selection,
                  "The subtitle tracks, in the syntax of --audio")
      .show_default_value();
  command.add_flag("--rationales", render_settings.add_rationales,
                   "Add the cuts' rationales as a subtitle track");
  command.add_flag("--keep-metadata", render_settings.keep_metadata,
                   "Copy the source's tags, such as its title and date");
}

void declare_row_filter_options(Command& command, RowFilter& row_filter) {
  command.add_option("--video", row_filter.video_ids,
                     "Select the rows with this video id; may be repeated");
  command.add_option(
      "--message", row_filter.messages,
      "The editing message; in a data set, select the rows whose message contains it");
  command.add_option("--shard", row_filter.shard_spec, "I/N: select shard I of N, split by video")
      .set_validator(parse_shard);
}

void check_sampling_options(const SamplingParams& sampling_params) {
  if (sampling_params.fps > 0 && sampling_params.frame_count > 0)
    throw UsageError{"--fps and --frames are mutually exclusive"};
}

void RatesOption::declare_option(Command& command) {
  command.add_option("--rates", rates_path_,
                     "A file of timecode rates, which override the inferred ones");
}

RateOverrides RatesOption::read_overrides(const Dataset& dataset) const {
  if (rates_path_.empty()) return {};
  std::set<AnnotatorKey> dataset_keys;
  for (const Row& row : dataset.rows)
    dataset_keys.insert(
        {{row.video_id, ""}, {row.video_id, row.annotator}, {row.video_id, row.model_name}});
  RateOverrides rate_overrides = read_rate_overrides(rates_path_);
  for (const auto& [annotator_key, rate] : rate_overrides) {
    if (!dataset_keys.contains(annotator_key))
      print_warning(std::format("{}: no row of {} has {}", rates_path_, dataset.name,
                                annotator_key.get_display_name()));
  }
  return rate_overrides;
}

void warn_about_rates_without_videos(const RateEstimates& rate_estimates) {
  const auto rate_count = std::ranges::count_if(
      rate_estimates, [](const auto& entry) { return entry.second.is_inferred_without_video(); });
  if (rate_count == 0) return;
  print_warning(
      std::format("{} inferred without the video, so times may have a 0.1% error; specify "
                  "--videos, or --rates with a file from medit stats --save-rates",
                  format_count(rate_count, "timecode rate")));
}

void print_inferred_rates(const RateEstimates& rate_estimates) {
  for (const auto& [annotator_key, rate_estimate] : rate_estimates) {
    if (rate_estimate.basis == RateEstimate::Basis::inferred &&
        !rate_estimate.is_inferred_without_video())
      print_note(format_rate_estimate(annotator_key, rate_estimate));
  }
  warn_about_rates_without_videos(rate_estimates);
}

std::string format_rate_estimate(const AnnotatorKey& annotator_key,
                                 const RateEstimate& rate_estimate) {
  return std::format("{}: timecodes are read at {}: {}", annotator_key.get_display_name(),
                     format_frame_rate(rate_estimate.rate), rate_estimate.evidence);
}

}  // namespace medit
