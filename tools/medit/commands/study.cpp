#include <print>

#include "cli/console.h"
#include "cli/evaluation_input.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/eval/page/page.h"
#include "medit/eval/score_tables.h"
#include "medit/eval/study/study.h"
#include "medit/util/atomic_file.h"
#include "medit/util/filesystem.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class StudyCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    evaluation_input_.declare_options(command);
    evaluation_input_.declare_resampling_options(command);
    const Option output_option = command.add_option(
        "-o,--output", site_directory_, "The directory for the site; it must be new or empty");
    command.add_option("--key", key_path_,
                       "The key file, outside the site directory DIR; the default is DIR.key.json");
    command.add_option("--model", model_name_,
                       "The model to evaluate, if the predictions are from multiple models");
    command.add_options(
        {{"cases", "The maximum number of pairs, sampled at random", &max_case_count_, 1, 1e6}});
    declare_render_options(command, render_settings_, cut_list_options_);
    command
        .add_path_list_option("--tally", response_paths_,
                              "Aggregate the files that evaluators exported, and write no site")
        .exclude_option(output_option);
    command.add_flag("--json", print_json_, "Print the aggregated results as JSON");
  }

  ExitStatus run_command() override {
    if (response_paths_.empty() ? site_directory_.empty() : key_path_.empty())
      throw UsageError{"either --output, or --tally with --key, is required"};
    if (response_paths_.empty()) return write_site();
    const Json study_results = aggregate_study(key_path_, response_paths_,
                                               evaluation_input_.get_resampling(), print_warning);
    std::print("{}", print_json_ ? study_results.serialize() + "\n"
                                 : make_study_table(study_results).to_text(Table::Format::text));
    return kExitSuccess;
  }

 private:
  /// Responses cannot be aggregated without their key, so no key or site is ever overwritten.
  void resolve_output_paths(const std::filesystem::path& site_directory) {
    if (key_path_.empty()) key_path_ = site_directory.native() + ".key.json";
    if (*weakly_canonical(std::filesystem::absolute(key_path_))
             .lexically_relative(site_directory)
             .begin() != "..")
      throw UsageError{std::format("--key {} must be outside the site directory {}", key_path_,
                                   site_directory_)};
    if (std::filesystem::exists(key_path_))
      throw Error{ErrorCode::write_failed,
                  "{}: the key file already exists; specify a different --key path", key_path_};
    if (exists(site_directory) && !std::filesystem::is_empty(site_directory))
      throw Error{ErrorCode::write_failed, "{}: the directory is not empty", site_directory_};
  }

  void render_clips(const Study& study, const std::filesystem::path& clip_directory,
                    const std::stop_token& stop_token) const {
    const std::vector<Study::Clip> clips = study.get_clips();
    ProgressReporter progress_reporter{clips.size(), "edit"};
    create_output_directory(clip_directory);
    for (const auto& [clip_token, row] : clips) {
      const VideoFile& video = evaluation_input_.get_videos().at(row->video_id);
      video.throw_if_error();
      // EvaluationInput flattens every row, but a render requires --flatten.
      if (!cut_list_options_.flatten) reject_unsupported_features(row->cut_list);
      render_edit({.source_path = video.path,
                   .cut_list = std::make_shared<const CutList>(row->cut_list),
                   .output_path = clip_directory / (clip_token + ".mp4"),
                   .settings = render_settings_,
                   .stop_token = stop_token});
      progress_reporter.complete_item();
    }
  }

  ExitStatus write_site() {
    if (render_settings_.add_rationales)
      throw UsageError{"--rationales would reveal which edit is the reference"};

    const std::filesystem::path site_directory =
        weakly_canonical(std::filesystem::absolute(site_directory_) / ".");
    resolve_output_paths(site_directory.has_filename() ? site_directory
                                                       : site_directory.parent_path());
    const EvaluationSet& evaluation_set = evaluation_input_.load_evaluation_set(true, true);
    if (model_name_.empty() && evaluation_set.get_models().size() > 1)
      throw UsageError{"the predictions are from multiple models; specify one with --model"};
    const std::size_t model_index =
        model_name_.empty() ? 0 : evaluation_set.get_model_index(model_name_);
    const Study study{evaluation_set, evaluation_set.get_models()[model_index],
                      max_case_count_ > 0 ? max_case_count_ : evaluation_set.get_cases().size(),
                      evaluation_input_.get_resampling().seed};
    create_output_directory(site_directory);
    AtomicFile key_file{key_path_, {}};
    key_file.write_content(study.make_key().serialize(2) + "\n");
    try {
      render_clips(study, site_directory / "clips", get_interrupt_token());
      write_file_atomically(site_directory / "index.html",
                            build_page("study", study.make_site_data()));
    } catch (const std::exception&) {
      remove_all(site_directory / "clips");
      throw;
    }
    key_file.commit_file();
    std::println("{}: {}; do not share the key file {} with the evaluators", site_directory_,
                 format_count(study.get_pair_count(), "pair"), key_path_);
    return evaluation_input_.get_exit_status();
  }

  EvaluationInput evaluation_input_;
  RenderSettings render_settings_;
  CutListOptions cut_list_options_;
  std::string site_directory_, key_path_, model_name_;
  int max_case_count_ = 0;
  std::vector<std::string> response_paths_;
  bool print_json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_study_command() { return std::make_unique<StudyCommand>(); }

}  // namespace medit
