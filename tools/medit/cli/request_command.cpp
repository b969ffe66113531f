#include "cli/request_command.h"

#include <format>
#include <print>
#include <set>
#include <utility>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "medit/util/atomic_file.h"
#include "medit/util/strings.h"

namespace medit {

void check_model_options(const ModelSettings& model_settings,
                         const SamplingParams& sampling_params) {
  if (model_settings.endpoint_url.empty())
    throw UsageError{"--endpoint is required; there is no default"};
  if (model_settings.model_name.empty()) throw UsageError{"--model is required"};
  check_sampling_options(sampling_params);
}

void RequestEstimate::add_request(const Model& model, const ChatRequest& request) {
  ++request_count;
  token_count += model.estimate_tokens(request);
  for (const auto& part : request.parts) {
    const auto* frame = std::get_if<JpegFrame>(&part);
    frame_count += frame ? 1 : 0;
    byte_count +=
        frame ? get_base64_size(frame->jpeg_data->size()) : std::get<std::string>(part).size();
  }
}

void RequestEstimate::print_summary(bool as_json) const {
  if (!as_json) {
    std::println("{} with {}: {} bytes, and an estimated {} tokens",
                 format_count(request_count, "request"), format_count(frame_count, "frame"),
                 byte_count, token_count);
    return;
  }
  const Json summary = Json::make_object({{"requests", Json::make_count(request_count)},
                                          {"frames", Json::make_count(frame_count)},
                                          {"bytes", Json::make_count(byte_count)},
                                          {"estimated_tokens", Json::make_integer(token_count)}});
  std::println("{}", summary.serialize());
}

void RequestBatchCommand::declare_options(Command& command, const char* output_help_text) {
  command.add_option("-o,--output", output_path, output_help_text);
  command.add_option("-j,--jobs,--concurrency", concurrency_, "The number of concurrent requests")
      .set_range(1, 256)
      .show_default_value();
  command.add_flag("-n,--dry-run", is_dry_run, "Print the size of the requests, and send nothing");
  command.add_flag("--json", print_json, "Print the result as JSON");
}

std::vector<DatasetCase> RequestBatchCommand::collect_cases(const std::vector<const Row*>& rows) {
  for (const Row* row : rows) {
    if (!row->video_id.empty()) continue;
    print_error(row->error_message);
    has_failed_ = true;
  }
  return group_rows_by_case(rows);
}

ResponseStore RequestBatchCommand::open_response_store(
    std::vector<std::string> key_columns, const std::vector<std::string>& input_paths) const {
  if (output_path.empty() && !is_dry_run) throw UsageError{"--output is required"};
  check_destination_path(output_path, input_paths);
  return {output_path, std::move(key_columns)};
}

DryRunCallback RequestBatchCommand::make_dry_run_callback(const Model& model) {
  if (!is_dry_run) return {};
  return
      [this, &model](const ChatRequest& request) { request_estimate_.add_request(model, request); };
}

void RequestBatchCommand::report_failure(const RequestJob& job, std::string_view cause) {
  print_error(std::format("{}: {}", job.display_name, cause));
  has_failed_ = true;
}

JobCounts RequestBatchCommand::run_jobs(const ResponseStore& response_store,
                                        std::vector<RequestJob> jobs) {
  const std::stop_token stop_token = get_interrupt_token();
  JobCounts job_counts{.cached_count = response_store.remove_completed_jobs(jobs)};
  if (is_dry_run) {
    for (RequestJob& job : jobs) {
      try {
        std::exchange(job.send_request, {})(stop_token);
      } catch (const Error& error) {
        report_failure(job, error.what());
      }
    }
    return job_counts;
  }

  ProgressReporter progress_reporter{jobs.size(), "request"};
  std::set<std::string> printed_warnings;
  const auto on_row = [&](const RequestJob& job, const Json& row) {
    if (const auto error = row.find("error")) report_failure(job, error->get_string());
    for (const Json& warning : get_json_array(row, "warnings")) {
      if (printed_warnings.insert(warning.get_string()).second)
        print_warning(std::format("{}: {}", job.display_name, warning.get_string()));
    }
    progress_reporter.complete_item();
  };
  job_counts += response_store.run_jobs(std::move(jobs), concurrency_, on_row, stop_token);
  return job_counts;
}

void RequestBatchCommand::print_summary(const JobCounts& job_counts, const Json& extra_members,
                                        const std::string& extra_text) const {
  if (is_dry_run) {
    request_estimate_.print_summary(print_json);
    return;
  }
  if (!print_json) {
    std::print("{}: {} answered, {} cached, {} failed\n{}", output_path, job_counts.completed_count,
               job_counts.cached_count, job_counts.failed_count, extra_text);
    return;
  }
  Json summary = Json::make_object({{"answered", Json::make_count(job_counts.completed_count)},
                                    {"known", Json::make_count(job_counts.cached_count)},
                                    {"failed", Json::make_count(job_counts.failed_count)}});
  summary.add_missing_members(extra_members);
  std::println("{}", summary.serialize());
}

}  // namespace medit
