#pragma once

#include <filesystem>
#include <map>

#include "medit/batch/resumable_jobs.h"
#include "medit/tasks/request_job.h"

namespace medit {

/// A JSON Lines file of a model's responses, which several processes may share. A response is
/// appended when it arrives, and is never requested again. A row with an "error" is retried.
class ResponseStore {
 public:
  using RowCallback = std::function<void(const RequestJob& job, const Json& row)>;

  /// `key_columns` identify a row, and the last of them names the model. Throws if the file at
  /// `journal_path` is not a response store.
  ResponseStore(const std::string& journal_path, std::vector<std::string> key_columns);

  /// Removes the `jobs` that have a response, and returns their number. Throws if their model has
  /// responses with different settings.
  std::size_t remove_completed_jobs(std::vector<RequestJob>& jobs) const;

  /// Runs `jobs` with run_resumable_jobs(), and frees each when it finishes. `on_row` receives one
  /// row at a time. After a fatal failure, the remaining jobs fail without a request.
  [[nodiscard]] JobCounts run_jobs(std::vector<RequestJob> jobs, std::size_t concurrency,
                                   const RowCallback& on_row,
                                   const std::stop_token& stop_token) const;

  /// Returns one row for each key, sorted by key.
  [[nodiscard]] std::vector<Json> read_rows() const;

 private:
  class Jobs;
  using RowsByKey = std::map<std::vector<std::string>, Json>;

  /// Reads the lines that contain `required_substring`. A successful row takes precedence over a
  /// failed one.
  [[nodiscard]] RowsByKey read_rows_by_key(std::string_view required_substring = "") const;
  [[nodiscard]] std::optional<Json> find_response(const RequestJob& job,
                                                  const RowsByKey& rows) const;

  std::filesystem::path journal_path_;
  std::vector<std::string> key_columns_;
};

}  // namespace medit
