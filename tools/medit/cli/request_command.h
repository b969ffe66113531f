#pragma once

#include "cli/arguments.h"
#include "medit/dataset/dataset.h"
#include "medit/mllm/model.h"
#include "medit/tasks/response_store.h"

namespace medit {

/// Throws UsageError if `model_settings` lacks a required option, or `sampling_params` has
/// conflicting ones.
void check_model_options(const ModelSettings& model_settings,
                         const SamplingParams& sampling_params = {});

/// Accumulates the size of the requests of a dry run.
struct RequestEstimate {
  std::size_t request_count = 0, frame_count = 0, byte_count = 0;
  std::int64_t token_count = 0;

  void add_request(const Model& model, const ChatRequest& request);
  void print_summary(bool as_json) const;
};

/// Implements the options, progress and summary of the subcommands that fill a ResponseStore.
class RequestBatchCommand {
 public:
  /// Declares --output, --jobs, --dry-run and --json.
  void declare_options(Command& command, const char* output_help_text =
                                             "The file of responses; a later run resumes from it");

  /// Groups `rows` into cases, and prints an error for each row without a video ID.
  [[nodiscard]] std::vector<DatasetCase> collect_cases(const std::vector<const Row*>& rows);
  /// Opens the store at `output_path`, which must not be one of `input_paths`.
  [[nodiscard]] ResponseStore open_response_store(
      std::vector<std::string> key_columns, const std::vector<std::string>& input_paths) const;
  /// Returns an empty callback unless `is_dry_run` is set.
  [[nodiscard]] DryRunCallback make_dry_run_callback(const Model& model);

  /// Runs the incomplete `jobs`, and prints progress and errors. A dry run only updates the
  /// estimate.
  JobCounts run_jobs(const ResponseStore& response_store, std::vector<RequestJob> jobs);
  /// Prints `job_counts` with `extra_members` or `extra_text`. A dry run prints the estimate
  /// instead.
  void print_summary(const JobCounts& job_counts, const Json& extra_members = Json::make_object({}),
                     const std::string& extra_text = "") const;
  [[nodiscard]] ExitStatus get_exit_status() const {
    return has_failed_ ? kExitFailure : kExitSuccess;
  }

  std::string output_path;
  bool is_dry_run = false;
  bool print_json = false;

 private:
  void report_failure(const RequestJob& job, std::string_view cause);

  int concurrency_ = 4;
  RequestEstimate request_estimate_;
  bool has_failed_ = false;
};

}  // namespace medit
