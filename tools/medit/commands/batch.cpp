#include <format>
#include <print>
#include <set>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/batch/batch_run.h"
#include "medit/util/strings.h"
#include "medit/util/threads.h"

namespace medit {
namespace {

std::string format_byte_size(std::uintmax_t byte_count) {
  return take_string(g_format_size(byte_count));
}

/// Prints the inferred rates, and each distinct error once: a missing video fails all its rows.
void print_plan_diagnostics(const BatchPlan& plan) {
  for (const auto& [annotator_key, estimate] : plan.get_rate_estimates()) {
    if (estimate.basis == RateEstimate::Basis::inferred)
      print_note(format_rate_estimate(annotator_key, estimate));
  }
  std::set<std::string> printed_errors;
  for (const RenderTask& task : plan.get_invalid_tasks()) {
    if (printed_errors.insert(task.error_message).second) print_error(task.error_message);
  }
}

class BatchCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_option("REFERENCES", dataset_path_, kDatasetHelp).set_required();
    command.add_option("--videos", settings_.video_directory, kVideosHelp).set_required();
    command.add_option("-o,--output", settings_.output_directory, "The output directory")
        .set_required();
    command.add_option("--format", settings_.file_extension, "The container format")
        .set_choices({"mp4", "m4v", "mov", "mkv", "webm", "ts"})
        .show_default_value();
    rates_option_.declare_option(command);
    declare_row_filter_options(command, settings_.row_filter);
    command.add_option("--editor", settings_.row_filter.annotators,
                       "Select the rows with this annotator index");
    command.add_option("--model", settings_.row_filter.model_names,
                       "Select this model's predictions");
    declare_render_options(command, settings_.render_settings, cut_list_options_);
    command.add_option("-j,--jobs", concurrency_, "The number of concurrent renders")
        .set_range(1, 256)
        .show_default_value();
    command.add_flag("--ignore-space", skip_disk_space_check_,
                     "Skip the check for free disk space");
    command.add_flag("-n,--dry-run", is_dry_run_,
                     "Print the number of pending edits, and write nothing");
    command.add_flag("--json", print_json_, "Print the result as JSON");
  }

  ExitStatus run_command() override {
    const auto start_time = std::chrono::steady_clock::now();
    Dataset dataset = read_dataset(dataset_path_, cut_list_options_);
    settings_.rate_overrides = rates_option_.read_overrides(dataset);
    init_gstreamer();
    const std::stop_token stop_token = get_interrupt_token();
    const BatchPlan plan{std::move(dataset), settings_, stop_token};
    print_plan_diagnostics(plan);
    if (!is_dry_run_) plan.prepare_output_directory();
    check_disk_space(plan);

    const JobCounts job_counts =
        is_dry_run_ ? JobCounts{plan.get_pending_tasks().size(), plan.get_cached_count(),
                                plan.get_invalid_tasks().size()}
                    : render_pending_tasks(plan, stop_token);
    print_summary(plan, job_counts, std::chrono::steady_clock::now() - start_time);
    return job_counts.failed_count > 0 ? kExitFailure : kExitSuccess;
  }

 private:
  void check_disk_space(const BatchPlan& plan) const {
    const std::uintmax_t required_byte_count = plan.estimate_required_bytes(concurrency_);
    if (skip_disk_space_check_ || required_byte_count <= plan.get_available_bytes()) return;
    throw Error{ErrorCode::write_failed,
                "{}: insufficient disk space: the edits require about {}, and {} is available; "
                "free disk space, or specify --ignore-space",
                settings_.output_directory, format_byte_size(required_byte_count),
                format_byte_size(plan.get_available_bytes())};
  }

  [[nodiscard]] JobCounts render_pending_tasks(const BatchPlan& plan,
                                               const std::stop_token& stop_token) const {
    ProgressReporter progress_reporter{plan.get_pending_tasks().size(), "edit"};
    std::set<std::string> printed_warnings;
    const auto on_record = [&](const Json& record) {
      if (const auto error = record.find("error")) print_error(error->get_string());
      for (const Json& warning :
           record.find("warnings").value_or(Json::make_array({})).get_elements()) {
        if (printed_warnings.insert(warning.get_string()).second)
          print_warning(warning.get_string());
      }
      progress_reporter.complete_item();
    };
    return run_batch(plan, concurrency_, on_record, stop_token);
  }

  void print_summary(const BatchPlan& plan, const JobCounts& job_counts, Time elapsed_time) const {
    const std::uintmax_t required_byte_count =
        is_dry_run_ ? plan.estimate_required_bytes(concurrency_) : 0;
    if (!print_json_) {
      std::println("{}: {} {}, {} up to date, {} failed, in {:.1f} s", settings_.output_directory,
                   format_count(job_counts.completed_count, "edit"),
                   is_dry_run_
                       ? std::format("to render (about {})", format_byte_size(required_byte_count))
                       : "rendered",
                   job_counts.cached_count, job_counts.failed_count, to_seconds(elapsed_time));
      return;
    }
    Json summary = Json::make_object(
        {{is_dry_run_ ? "to_render" : "rendered", Json::make_count(job_counts.completed_count)},
         {"up_to_date", Json::make_count(job_counts.cached_count)},
         {"failed", Json::make_count(job_counts.failed_count)},
         {"elapsed", Json::make_number(to_seconds(elapsed_time))}});
    if (is_dry_run_) summary.set_member("bytes_needed", Json::make_count(required_byte_count));
    std::println("{}", summary.serialize());
  }

  std::string dataset_path_;
  CutListOptions cut_list_options_;
  BatchSettings settings_;
  RatesOption rates_option_;
  /// One render uses about four cores, and one more render uses the cores that idle while another
  /// starts or ends.
  int concurrency_ = static_cast<int>(1 + ((get_core_count() + 3) / 4));
  bool skip_disk_space_check_ = false;
  bool is_dry_run_ = false;
  bool print_json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_batch_command() { return std::make_unique<BatchCommand>(); }

}  // namespace medit
