#include <print>

#include "cli/evaluation_input.h"
#include "commands/commands.h"
#include "medit/eval/page/page.h"
#include "medit/eval/report/report_data.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class ReportCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    evaluation_input_.declare_options(command);
    evaluation_input_.declare_scoring_options(command);
    declare_output_option(command, output_path_, ".html", [](const std::string& path) {
      return !regex_search_icase(R"(\.html?$)", path).empty();
    }).set_required();
  }

  ExitStatus run_command() override {
    const EvaluationSet& evaluation_set = evaluation_input_.load_evaluation_set(false, false);
    std::map<std::string, std::string> video_paths;
    for (const auto& [video_id, video] : evaluation_input_.get_videos()) {
      if (video.error_message.empty()) video_paths[video_id] = video.path;
    }
    const Json page_data = make_report_data(
        evaluation_set, evaluation_input_.build_score_report({.include_per_case_scores = true}),
        video_paths, output_path_);
    write_file_atomically(output_path_, build_page("report", page_data),
                          evaluation_input_.get_input_paths());
    std::println("{}: {}, {}", output_path_,
                 format_count(evaluation_set.get_cases().size(), "case"),
                 format_count(evaluation_set.get_models().size(), "model"));
    return evaluation_input_.get_exit_status();
  }

 private:
  EvaluationInput evaluation_input_;
  std::string output_path_;
};

}  // namespace

std::unique_ptr<Subcommand> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace medit
