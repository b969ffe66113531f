#include <print>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "cli/render_report.h"
#include "commands/commands.h"
#include "medit/render/output_format.h"

namespace medit {
namespace {

class RenderCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_option("SOURCE", options_.source_path, "The source video").set_required();
    declare_output_option(command, options_.output_path, format_output_extensions(),
                          find_output_format);
    declare_cut_list_options(command, cut_list_path_, cut_list_options_);
    declare_render_options(command, options_.settings, cut_list_options_);
    command
        .add_option("--video", options_.video_track_index, "The index of the video track, from 0")
        .set_range(0, 999);
    command.add_flag("-n,--dry-run", options_.is_dry_run, "Print the plan and write nothing");
    command.add_flag("--json", print_json_, "Print the result as JSON");
  }

  ExitStatus run_command() override {
    if (!options_.is_dry_run && options_.output_path.empty())
      throw UsageError{"--output is required"};
    init_gstreamer();
    const auto start_time = std::chrono::steady_clock::now();
    // A read from a pipe can block, so it must precede the installation of signal handlers.
    options_.cut_list = std::make_shared<const CutList>(
        parse_cut_list(read_cut_list_text(cut_list_path_), cut_list_path_, cut_list_options_));
    options_.stop_token = get_interrupt_token();
    options_.on_warning = print_warning;
    options_.on_progress = [](double completed_fraction) { show_progress(completed_fraction); };
    const RenderResult result = render_edit(options_);
    hide_progress();

    const std::string output_path = options_.is_dry_run ? "" : options_.output_path;
    const Time elapsed_time = std::chrono::steady_clock::now() - start_time;
    std::println("{}", print_json_
                           ? make_render_report(result, output_path, elapsed_time).serialize()
                           : format_render_report(result, output_path, elapsed_time));
    return kExitSuccess;
  }

 private:
  RenderOptions options_;
  std::string cut_list_path_;
  CutListOptions cut_list_options_;
  bool print_json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_render_command() { return std::make_unique<RenderCommand>(); }

}  // namespace medit
