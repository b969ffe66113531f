#include <format>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "cli/request_command.h"
#include "commands/commands.h"
#include "medit/tasks/predict.h"
#include "medit/train/distillation.h"
#include "medit/train/message_generation.h"
#include "medit/util/filesystem.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class DistillCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_option("VIDEOS,--videos", video_directory_, "The directory of source videos")
        .set_required();
    command.add_option("--exclude", excluded_dataset_paths_,
                       "A data set whose videos are excluded; may be repeated");
    command
        .add_option("--validation", validation_ratio_,
                    "The fraction of the videos in the validation split")
        .set_range(0, 1)
        .show_default_value();
    command.add_option("--messages-prompt-file", messages_prompt_path_,
                       "A file that replaces the default prompt for generating messages");
    command.add_options(settings_.get_option_specs() + edit_filter_.get_option_specs());
    request_batch_.declare_options(command,
                                   "The output directory; a later run resumes from its contents");
  }

  ExitStatus run_command() override {
    check_model_options(settings_.model_settings, settings_.sampling_params);
    if (request_batch_.output_path.empty()) throw UsageError{"--output is required"};
    if (edit_filter_.has_conflicting_limits())
      throw UsageError{"a --min-* option exceeds the corresponding --max-* option"};
    const Predictor teacher_predictor{settings_};
    const VideoFiles videos = select_videos();
    const std::filesystem::path output_directory = request_batch_.output_path;
    check_distillation_directory(output_directory, settings_.model_settings.model_name);
    const ResponseStore message_store{output_directory / "distill-messages.jsonl",
                                      kMessageKeyColumns};
    const ResponseStore edit_store{output_directory / "distill-edits.jsonl", kPredictionKeyColumns};
    if (!request_batch_.is_dry_run) create_output_directory(output_directory);
    init_gstreamer();

    const DryRunCallback on_dry_run =
        request_batch_.make_dry_run_callback(teacher_predictor.get_model());
    auto message_jobs =
        make_message_jobs(videos, teacher_predictor, messages_prompt_path_, on_dry_run);
    JobCounts request_counts = request_batch_.run_jobs(message_store, std::move(message_jobs));
    std::vector<DatasetCase> cases = collect_generated_cases(message_store.read_rows(), videos,
                                                             settings_.model_settings.model_name);
    if (on_dry_run) add_placeholder_cases(videos, cases);
    request_counts += request_batch_.run_jobs(
        edit_store, make_prediction_jobs(cases, videos, teacher_predictor, on_dry_run));
    if (on_dry_run) {
      request_batch_.print_summary(request_counts);
      return request_batch_.get_exit_status();
    }

    DistilledDataset dataset;
    for (const Json& edit_row :
         select_teacher_edits(cases, edit_store.read_rows(), settings_.model_settings.model_name))
      dataset.add_prediction(edit_row, edit_filter_);
    dataset.split_validation_set(validation_ratio_);
    dataset.write_files(output_directory);
    print_summary(request_counts, dataset);
    return request_batch_.get_exit_status();
  }

 private:
  [[nodiscard]] VideoFiles select_videos() const {
    std::set<std::string> excluded_video_ids;
    for (const std::string& path : excluded_dataset_paths_)
      excluded_video_ids.merge(collect_video_ids(read_dataset(path, {.flatten = true})));
    const auto [videos, excluded_count] = list_videos(video_directory_, excluded_video_ids);
    if (videos.empty())
      throw Error{ErrorCode::read_failed, "{}: the directory contains no video{}", video_directory_,
                  excluded_video_ids.empty() ? "" : " that is not excluded"};
    if (!excluded_dataset_paths_.empty())
      print_note(
          std::format("{}: {} excluded", video_directory_, format_count(excluded_count, "video")));
    return videos;
  }

  /// Appends kMessagesPerVideo placeholders to `cases` for each readable video that has no case, so
  /// that a dry run also counts the edit requests for messages that have not been generated.
  static void add_placeholder_cases(const VideoFiles& videos, std::vector<DatasetCase>& cases) {
    for (const auto& [video_id, video] : videos) {
      if (video.error_message.empty() &&
          !std::ranges::contains(cases, video_id, &DatasetCase::video_id))
        cases.insert(cases.end(), kMessagesPerVideo,
                     DatasetCase{video_id, "A message that is yet to be written"});
    }
  }

  void print_summary(const JobCounts& request_counts, const DistilledDataset& dataset) const {
    for (const Json& row : dataset.rejected_rows) {
      print_note(
          std::format("{}: rejected: {}",
                      DatasetCase{row.get_identifier("video_id"), row.get_identifier("message")}
                          .get_display_name(),
                      row.at("reasons").get_elements()[0].get_string()));
    }
    request_batch_.print_summary(
        request_counts,
        Json::make_object({{"train", Json::make_count(dataset.train_rows.size())},
                           {"validation", Json::make_count(dataset.validation_rows.size())},
                           {"rejected", Json::make_count(dataset.rejected_rows.size())}}),
        std::format(
            "{} for training, {} for validation, and {} rejected; see distill-rejected.jsonl\n",
            format_count(dataset.train_rows.size(), "model-labelled edit"),
            dataset.validation_rows.size(), dataset.rejected_rows.size()));
  }

  std::string video_directory_, messages_prompt_path_;
  std::vector<std::string> excluded_dataset_paths_;
  double validation_ratio_ = 0.1;
  PredictorSettings settings_;
  EditFilter edit_filter_;
  RequestBatchCommand request_batch_;
};

}  // namespace

std::unique_ptr<Subcommand> make_distill_command() { return std::make_unique<DistillCommand>(); }

}  // namespace medit
