#include <print>

#include "cli/evaluation_input.h"
#include "commands/commands.h"
#include "medit/eval/score_tables.h"

namespace medit {
namespace {

class ScoreCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    evaluation_input_.declare_options(command);
    evaluation_input_.declare_scoring_options(command);
    const Option format_option = command.add_option("--format", output_format_, "The output format")
                                     .set_choices({"text", "json", "csv", "markdown", "latex"})
                                     .show_default_value();
    command.add_flag(
               "--json", [this] { output_format_ = "json"; }, "Equivalent to --format json")
        .exclude_option(format_option);
    command.add_flag("--per-case", include_per_case_rows_, "Add a row for each model and case");
    Option compare_option = command.add_option("--compare", compared_model_name_,
                                               "The first model of a paired comparison");
    compare_option.require_option(command
                                      .add_option("--against", baseline_model_name_,
                                                  "The second model of a paired comparison")
                                      .require_option(compare_option));
  }

  ExitStatus run_command() override {
    evaluation_input_.load_evaluation_set(false, false);
    Json score_report =
        evaluation_input_.build_score_report({.compared_model_name = compared_model_name_,
                                              .baseline_model_name = baseline_model_name_,
                                              .include_per_case_scores = include_per_case_rows_});
    score_report.add_missing_members(evaluation_input_.get_diagnostics());
    const std::map<std::string, Table::Format> table_formats{{"text", Table::Format::text},
                                                             {"csv", Table::Format::csv},
                                                             {"markdown", Table::Format::markdown},
                                                             {"latex", Table::Format::latex}};
    std::print("{}", output_format_ == "json"
                         ? score_report.serialize() + "\n"
                         : format_score_tables(score_report, table_formats.at(output_format_)));
    return evaluation_input_.get_exit_status();
  }

 private:
  EvaluationInput evaluation_input_;
  std::string output_format_ = "text";
  std::string compared_model_name_, baseline_model_name_;
  bool include_per_case_rows_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace medit
