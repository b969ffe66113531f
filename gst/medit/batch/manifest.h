#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "medit/util/json/json.h"

namespace medit {

/// Stores the records of the files in an output directory, for all runs that write to it.
///
/// manifest.jsonl has a record for each row that was attempted. earlier.jsonl has the records of
/// orphaned outputs, which belong to no current row, so that they are reused if their rows are
/// added again. A record's key is its "name" member, which is the output's file name.
class Manifest {
 public:
  using Records = std::map<std::string, Json>;

  /// `file_names` holds the output file name of each row of the data set.
  Manifest(const std::filesystem::path& output_directory, std::vector<std::string> file_names);

  /// Returns the last successful record of each output, or only of `file_name` if it is not empty.
  [[nodiscard]] Records read_output_records(const std::string& file_name = "") const;

  void append_record(const Json& record) const;

  /// Rewrites the manifest with one record per row, in row order. Each of `record_changes` replaces
  /// the record with its key; a null value removes that record.
  void compact_records(const Records& record_changes = {}) const;

 private:
  [[nodiscard]] Records read_output_records_unlocked(const std::string& file_name) const;

  std::filesystem::path output_directory_, manifest_path_, orphans_path_;
  std::vector<std::string> file_names_;
};

}  // namespace medit
