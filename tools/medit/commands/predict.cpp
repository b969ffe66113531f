#include <format>
#include <print>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "cli/request_command.h"
#include "commands/commands.h"
#include "medit/tasks/frame_loader.h"
#include "medit/tasks/predict.h"
#include "medit/util/atomic_file.h"
#include "medit/util/records/journal.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class PredictCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    const Option source_option = command.add_option(
        "SOURCE", source_path_, "The source video; requires exactly one --message");
    const Option videos_option = command.add_option("--videos", video_directory_, kVideosHelp);
    command.add_option("--dataset", dataset_path_, kDatasetHelp)
        .exclude_option(source_option)
        .require_option(videos_option);
    declare_row_filter_options(command, row_filter_);
    command.add_options(settings_.get_option_specs());
    request_batch_.declare_options(command);
  }

  ExitStatus run_command() override {
    check_model_options(settings_.model_settings, settings_.sampling_params);
    const bool has_message =
        row_filter_.messages.size() == 1 && !trim_whitespace(row_filter_.messages[0]).empty();
    if (dataset_path_.empty() && (source_path_.empty() || !has_message))
      throw UsageError{"either SOURCE with exactly one --message, or --dataset, is required"};
    if (request_batch_.output_path.empty() && !request_batch_.is_dry_run)
      throw UsageError{"--output is required"};
    if (!regex_search_icase(R"(\.(otio|edl|csv|tsv|parquet)$)", request_batch_.output_path).empty())
      throw UsageError{std::format(
          "--output {}: predictions are written as JSON; use medit convert for other formats",
          request_batch_.output_path)};
    check_destination_path(request_batch_.output_path,
                           {source_path_, dataset_path_, settings_.prompt_file_path,
                            settings_.model_settings.key_file_path});
    const Predictor predictor{settings_};
    init_gstreamer();
    return dataset_path_.empty() ? predict_video(predictor, get_interrupt_token())
                                 : predict_dataset(predictor);
  }

 private:
  /// Throws if the output is not writable, or contains a row whose key differs from that of
  /// `row_template`. It runs before the request is sent, because requests may be billed.
  void check_output_file(const Json& row_template) const {
    for (const Json& row : read_journal(request_batch_.output_path)) {
      if (row.find("video_id") && row.get_identifiers(kPredictionKeyColumns) !=
                                      row_template.get_identifiers(kPredictionKeyColumns))
        throw Error{ErrorCode::write_failed,
                    "{}: the file contains other rows, which this prediction would overwrite",
                    request_batch_.output_path};
    }
    std::ignore = AtomicFile{request_batch_.output_path, {}};
  }

  [[nodiscard]] ExitStatus predict_video(const Predictor& predictor,
                                         const std::stop_token& stop_token) const {
    const std::string message{trim_whitespace(row_filter_.messages[0])};
    if (!request_batch_.is_dry_run)
      check_output_file(predictor.build_row_template(derive_video_id(source_path_), message));
    const SampledFrames sampled_frames =
        load_frames(source_path_, predictor.get_sampling_params(), stop_token);
    if (request_batch_.is_dry_run) {
      RequestEstimate estimate;
      estimate.add_request(predictor.get_model(), predictor.build_request(sampled_frames, message));
      estimate.print_summary(request_batch_.print_json);
      return kExitSuccess;
    }
    const Prediction prediction = with_error_context(source_path_, [&] {
      return predictor.predict_edit(sampled_frames, message, stop_token,
                                    {.on_warning = print_warning});
    });
    const Json row = predictor.build_row(derive_video_id(source_path_), message, prediction);
    write_file_atomically(
        request_batch_.output_path,
        row.serialize(to_lowercase(request_batch_.output_path).ends_with(".jsonl") ? 0 : 2) + "\n");
    std::println("{}", (request_batch_.print_json
                            ? row.serialize()
                            : std::format("{}: {}, from {}", request_batch_.output_path,
                                          format_count(prediction.cuts.size(), "cut"),
                                          format_count(prediction.frame_count, "frame"))));
    return kExitSuccess;
  }

  [[nodiscard]] ExitStatus predict_dataset(const Predictor& predictor) {
    const Dataset dataset = read_dataset(dataset_path_, {.flatten = true});
    const std::vector<DatasetCase> cases =
        request_batch_.collect_cases(select_rows(dataset, row_filter_));
    const ResponseStore response_store =
        request_batch_.open_response_store(kPredictionKeyColumns, {});
    std::set<std::string> video_ids;
    for (const DatasetCase& edit_case : cases) video_ids.insert(edit_case.video_id);
    const VideoFiles videos = find_videos(video_directory_, video_ids);
    request_batch_.print_summary(request_batch_.run_jobs(
        response_store,
        make_prediction_jobs(cases, videos, predictor,
                             request_batch_.make_dry_run_callback(predictor.get_model()))));
    return request_batch_.get_exit_status();
  }

  std::string source_path_, dataset_path_, video_directory_;
  RowFilter row_filter_;
  PredictorSettings settings_;
  RequestBatchCommand request_batch_;
};

}  // namespace

std::unique_ptr<Subcommand> make_predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace medit
