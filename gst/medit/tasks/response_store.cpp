#include "medit/tasks/response_store.h"

#include <fstream>
#include <mutex>
#include <ranges>

#include "medit/mllm/model_error.h"
#include "medit/util/log.h"
#include "medit/util/records/journal.h"
#include "medit/util/strings.h"

namespace medit {

class ResponseStore::Jobs final : public ResumableJobs {
 public:
  Jobs(const ResponseStore& store, std::vector<RequestJob> jobs, RowCallback on_row,
       std::stop_token stop_token)
      : store_{store},
        jobs_{std::move(jobs)},
        on_row_{std::move(on_row)},
        stop_token_{std::move(stop_token)} {}

  [[nodiscard]] std::size_t get_job_count() const override { return jobs_.size(); }
  [[nodiscard]] std::filesystem::path get_output_path() const override {
    return store_.journal_path_;
  }
  [[nodiscard]] std::filesystem::path get_journal_directory() const override {
    return absolute(store_.journal_path_).parent_path();
  }
  [[nodiscard]] std::filesystem::path get_lock_path(std::size_t job_index) const override {
    return store_.journal_path_.native() +
           compute_digest(Json::make_string_array(get_job_key(job_index)).serialize(), 16);
  }

  /// A deferred job would keep the sampled frames of its video in memory until the end.
  [[nodiscard]] bool should_defer_locked_jobs() const override { return false; }

  [[nodiscard]] std::optional<Json> find_cached_record(std::size_t job_index) const override {
    const std::string required_substring = Json::make_string(get_job_key(job_index)[0]).serialize();
    return store_.find_response(jobs_[job_index], store_.read_rows_by_key(required_substring));
  }

  [[nodiscard]] Json run_job(std::size_t job_index, const FileLock& /*lock*/) override {
    const RequestJob& job = jobs_[job_index];
    if (const std::scoped_lock lock{mutex_}; !fatal_error_message_.empty())
      return make_error_row(job.row_template,
                            "request skipped after a fatal error: " + fatal_error_message_);
    try {
      return job.send_request(stop_token_);
    } catch (const ModelError& error) {
      const std::scoped_lock lock{mutex_};
      if (error.kind == ModelError::Kind::fatal || error.kind == ModelError::Kind::unreachable)
        fatal_error_message_ = error.what();
      return make_error_row(job.row_template, error.what(), error.response_text);
    } catch (const Error& error) {
      return make_error_row(job.row_template, error.what());
    }
  }

  void append_record(const Json& record, bool is_cached) override {
    if (is_cached) return;
    const auto lock = FileLock::acquire_lock(store_.journal_path_);
    append_to_journal(store_.journal_path_, record);
  }

  void compact_journal() override {
    const auto lock = FileLock::acquire_lock(store_.journal_path_);
    lock->write_file(store_.journal_path_, to_json_lines(store_.read_rows()));
  }

  void on_job_finished(std::size_t job_index, const Json& record) override {
    jobs_[job_index].send_request = nullptr;  // Frees a video's frames with its last job.
    on_row_(jobs_[job_index], record);
  }

 private:
  [[nodiscard]] std::vector<std::string> get_job_key(std::size_t job_index) const {
    return jobs_[job_index].row_template.get_identifiers(store_.key_columns_);
  }

  const ResponseStore& store_;
  std::vector<RequestJob> jobs_;
  const RowCallback on_row_;
  const std::stop_token stop_token_;
  std::mutex mutex_;  // Guards fatal_error_message_.
  std::string fatal_error_message_;
};

ResponseStore::ResponseStore(const std::string& journal_path, std::vector<std::string> key_columns)
    : journal_path_{journal_path}, key_columns_{std::move(key_columns)} {
  // A crash can truncate even the first row, so only its prefix is checked.
  std::string first_line;
  std::getline(std::ifstream{journal_path_} >> std::ws, first_line);
  const auto has_settings = [](const Json& row) { return row.find("settings").has_value(); };
  if ((first_line.empty() || !regex_search_icase(R"(^\W*"format_version")", first_line).empty()) &&
      std::ranges::all_of(read_journal(journal_path_), has_settings))
    return;
  throw Error{
      ErrorCode::write_failed,
      "{}: the file does not contain responses of this command; specify a different --output "
      "path",
      journal_path};
}

ResponseStore::RowsByKey ResponseStore::read_rows_by_key(
    std::string_view required_substring) const {
  RowsByKey rows;
  for (const Json& row : read_journal(journal_path_, required_substring)) {
    const auto [entry, is_inserted] = rows.try_emplace(row.get_identifiers(key_columns_), row);
    if (!is_inserted && (entry->second.find("error") || !row.find("error"))) entry->second = row;
  }
  return rows;
}

std::vector<Json> ResponseStore::read_rows() const {
  return read_rows_by_key() | std::views::values | std::ranges::to<std::vector>();
}

std::optional<Json> ResponseStore::find_response(const RequestJob& job,
                                                 const RowsByKey& rows) const {
  const auto entry = rows.find(job.row_template.get_identifiers(key_columns_));
  if (entry == rows.end() || entry->second.find("error")) return {};
  const std::string inputs_description = job.row_template.get_identifier("inputs");
  if (!inputs_description.empty() && inputs_description != entry->second.get_identifier("inputs"))
    return {};
  return entry->second;
}

std::size_t ResponseStore::remove_completed_jobs(std::vector<RequestJob>& jobs) const {
  if (jobs.empty()) return 0;
  // A complete response does not depend on max_tokens.
  const auto serialize_settings = [](const Json& row) {
    return row.at("settings").copy_without_members({"max_tokens"}).serialize();
  };
  const std::string model_name = jobs[0].row_template.get_identifier(key_columns_.back());
  const std::string current_settings_json = serialize_settings(jobs[0].row_template);
  const RowsByKey rows = read_rows_by_key();
  for (const auto& [key, row] : rows) {
    if (key.back() != model_name || row.find("error") ||
        serialize_settings(row) == current_settings_json)
      continue;
    throw Error{ErrorCode::write_failed,
                "{}: model {} has responses with different settings: {}; specify the same settings "
                "or a different --output path",
                journal_path_.native(), quote_text(model_name), serialize_settings(row)};
  }
  const std::size_t completed_count = std::erase_if(
      jobs, [&](const RequestJob& job) { return find_response(job, rows).has_value(); });
  MEDIT_INFO(tasks, "{}: {} stored responses, {} pending requests", journal_path_.native(),
             completed_count, jobs.size());
  return completed_count;
}

JobCounts ResponseStore::run_jobs(std::vector<RequestJob> jobs, std::size_t concurrency,
                                  const RowCallback& on_row,
                                  const std::stop_token& stop_token) const {
  Jobs resumable_jobs{*this, std::move(jobs), on_row, stop_token};
  return run_resumable_jobs(resumable_jobs, concurrency, stop_token);
}

}  // namespace medit
