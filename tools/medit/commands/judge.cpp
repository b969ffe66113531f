#include "medit/tasks/judge.h"
#include "cli/evaluation_input.h"
#include "cli/request_command.h"
#include "commands/commands.h"
#include "medit/eval/score_tables.h"

namespace medit {
namespace {

class JudgeCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    evaluation_input_.declare_options(command);
    evaluation_input_.declare_resampling_options(command);
    command.add_options(settings_.get_option_specs());
    request_batch_.declare_options(command);
  }

  ExitStatus run_command() override {
    check_model_options(settings_.model_settings, settings_.sampling_params);
    const Judge judge{settings_};
    const EvaluationSet& evaluation_set = evaluation_input_.load_evaluation_set(true, true);
    const ResponseStore response_store = request_batch_.open_response_store(
        Judge::get_key_columns(), evaluation_input_.get_input_paths());
    const JobCounts request_counts = request_batch_.run_jobs(
        response_store, judge.make_jobs(evaluation_set, evaluation_input_.get_videos(),
                                        request_batch_.make_dry_run_callback(judge.get_model())));
    if (request_batch_.is_dry_run) {
      request_batch_.print_summary(request_counts);
      return request_batch_.get_exit_status();
    }

    const Judgments judgments{response_store.read_rows(), settings_.model_settings.model_name};
    std::vector<Json> model_results;
    for (const EvaluationSet::ModelPredictions& predictions : evaluation_set.get_models()) {
      Json& model_result = model_results.emplace_back(
          Json::make_object({{"model", Json::make_string(predictions.name)}}));
      const Json preference_stats = compute_preference_stats(evaluation_set, predictions, judgments,
                                                             evaluation_input_.get_resampling());
      if (!preference_stats.has_type(Json::Type::null))
        model_result.add_missing_members(preference_stats);
    }
    request_batch_.print_summary(request_counts,
                                 Json::make_object({{"models", Json::make_array(model_results)}}),
                                 make_preference_table(model_results).to_text(Table::Format::text));
    return request_batch_.get_exit_status() == kExitSuccess ? evaluation_input_.get_exit_status()
                                                            : kExitFailure;
  }

 private:
  EvaluationInput evaluation_input_;
  PredictorSettings settings_;
  RequestBatchCommand request_batch_;
};

}  // namespace

std::unique_ptr<Subcommand> make_judge_command() { return std::make_unique<JudgeCommand>(); }

}  // namespace medit
