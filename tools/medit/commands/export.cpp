#include "medit/train/export.h"

#include <format>
#include <print>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/batch/video_probe.h"
#include "medit/mllm/prompt.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class ExportCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    std::vector<std::string> trainer_names;
    std::ranges::transform(kTrainers, std::back_inserter(trainer_names), &Trainer::name);
    command.add_option("REFERENCES,--references", dataset_path_, kDatasetHelp).set_required();
    command.add_option("--videos", video_directory_, kVideosHelp).set_required();
    command.add_option("-o,--output", output_directory_, "The output directory").set_required();
    command.add_option("--trainer", trainer_name_, "Export rows for this trainer only")
        .set_choices(trainer_names);
    command.add_options(request_.sampling_params.get_option_specs() +
                        OptionSpecs{make_prompt_file_option(request_.prompt_file_path)});
    rates_option_.declare_option(command);
    command.add_flag("--json", print_json_, "Print the result as JSON");
  }

  ExitStatus run_command() override {
    check_sampling_options(request_.sampling_params);
    const auto to_directory_prefix = [](const std::string& path) {
      return (weakly_canonical(std::filesystem::absolute(path)) / "").native();
    };
    if (to_directory_prefix(output_directory_).starts_with(to_directory_prefix(dataset_path_)))
      throw UsageError{
          std::format("--output {} is within the data set {}, and would be read as part of it",
                      output_directory_, dataset_path_)};
    Dataset dataset = read_dataset(dataset_path_, {.flatten = true});
    populate_request(dataset);
    init_gstreamer();
    const VideoFiles videos = find_and_probe_videos(video_directory_, dataset);
    print_inferred_rates(resolve_timecode_rates(dataset, rates_option_.read_overrides(dataset),
                                                make_video_info_lookup(videos)));
    const EvaluationSet evaluation_set{dataset, {}, make_video_info_lookup(videos)};
    std::ranges::for_each(evaluation_set.get_warnings(), print_warning);

    ExitStatus exit_status = kExitSuccess;
    const auto on_error = [&](const std::string& message) {
      print_error(message);
      exit_status = kExitFailure;
    };
    std::ranges::for_each(evaluation_set.get_errors(), on_error);
    ProgressReporter progress_reporter{evaluation_set.get_video_count(), "video"};
    print_row_counts(
        export_examples(evaluation_set, videos, request_,
                        {[&] { progress_reporter.complete_item(); }, on_error, print_warning},
                        get_interrupt_token()));
    return exit_status;
  }

 private:
  void populate_request(const Dataset& dataset) {
    request_.output_directory = output_directory_;
    std::ranges::copy_if(kTrainers, std::back_inserter(request_.trainers),
                         [&](const Trainer& trainer) {
                           return trainer_name_.empty() || trainer_name_ == trainer.name;
                         });
    std::set<std::string> input_paths{request_.prompt_file_path, rates_option_.get_rates_path()};
    for (const Row& row : dataset.rows) input_paths.insert(row.file_path);
    request_.input_paths = {input_paths.begin(), input_paths.end()};
  }

  void print_row_counts(const std::map<std::string, std::size_t>& row_counts) const {
    hide_progress();
    Json row_counts_json = Json::make_object({});
    for (const auto& [path, row_count] : row_counts) {
      row_counts_json.set_member(path, Json::make_count(row_count));
      if (!print_json_) std::println("{}: {}", path, format_count(row_count, "row"));
    }
    if (print_json_) std::println("{}", Json::make_object({{"rows", row_counts_json}}).serialize());
  }

  std::string dataset_path_, video_directory_, output_directory_, trainer_name_;
  ExportRequest request_;
  RatesOption rates_option_;
  bool print_json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace medit
