#include "medit/tasks/label.h"
#include "cli/common_options.h"
#include "cli/request_command.h"
#include "commands/commands.h"

namespace medit {
namespace {

class LabelCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_option("REFERENCES,--references", dataset_path_, kDatasetHelp).set_required();
    command.add_options(model_settings_.get_option_specs() +
                        OptionSpecs{make_prompt_file_option(prompt_path_)});
    request_batch_.declare_options(command);
  }

  ExitStatus run_command() override {
    check_model_options(model_settings_);
    const Model model{model_settings_};
    const Dataset dataset = read_dataset(dataset_path_, {.flatten = true});
    const ResponseStore response_store =
        request_batch_.open_response_store({"video_id", "message", "model"}, {dataset_path_});
    const std::vector<DatasetCase> cases = request_batch_.collect_cases(select_rows(dataset, {}));
    request_batch_.print_summary(request_batch_.run_jobs(
        response_store,
        make_label_jobs(cases, model, prompt_path_, request_batch_.make_dry_run_callback(model))));
    return request_batch_.get_exit_status();
  }

 private:
  std::string dataset_path_, prompt_path_;
  ModelSettings model_settings_;
  RequestBatchCommand request_batch_;
};

}  // namespace

std::unique_ptr<Subcommand> make_label_command() { return std::make_unique<LabelCommand>(); }

}  // namespace medit
