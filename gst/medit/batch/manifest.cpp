#include "medit/batch/manifest.h"

#include "medit/util/error.h"
#include "medit/util/file_lock.h"
#include "medit/util/records/journal.h"

namespace medit {

namespace fs = std::filesystem;

Manifest::Manifest(const fs::path& output_directory, std::vector<std::string> file_names)
    : output_directory_{output_directory},
      manifest_path_{output_directory / "manifest.jsonl"},
      orphans_path_{output_directory / "earlier.jsonl"},
      file_names_{std::move(file_names)} {}

Manifest::Records Manifest::read_output_records_unlocked(const std::string& file_name) const {
  Records output_records;
  for (const fs::path& journal_path : {orphans_path_, manifest_path_}) {
    for (const Json& record : read_journal(journal_path, file_name)) {
      if (!record.find("name") || !record.find("status")) {
        throw Error{ErrorCode::write_failed,
                    "{}: the file is not a manifest of medit batch; specify a different --output "
                    "directory",
                    journal_path.native()};
      }
      if (record.find("output"))
        output_records.insert_or_assign(record.get_identifier("name"), record);
    }
  }
  return output_records;
}

Manifest::Records Manifest::read_output_records(const std::string& file_name) const {
  if (!exists(output_directory_)) return {};
  const auto lock = FileLock::acquire_lock(manifest_path_);
  return read_output_records_unlocked(file_name);
}

void Manifest::append_record(const Json& record) const {
  const auto lock = FileLock::acquire_lock(manifest_path_);
  append_to_journal(manifest_path_, record);
}

void Manifest::compact_records(const Records& record_changes) const {
  const auto lock = FileLock::acquire_lock(manifest_path_);
  Records orphan_candidates = read_output_records_unlocked("");
  Records latest_records;
  for (const Json& record : read_journal(manifest_path_))
    latest_records.insert_or_assign(record.get_identifier("name"), record);
  for (const auto& [file_name, record] : record_changes)
    latest_records.insert_or_assign(file_name, record);

  std::vector<Json> row_records;
  for (std::size_t row_index = 0; row_index < file_names_.size(); ++row_index) {
    const auto entry = latest_records.find(file_names_[row_index]);
    if (entry == latest_records.end() || entry->second.has_type(Json::Type::null)) continue;
    Json& record =
        row_records.emplace_back(Json::make_object({{"row", Json::make_count(row_index)}}));
    record.add_missing_members(entry->second);
    if (record.find("output")) orphan_candidates.erase(file_names_[row_index]);
  }
  std::vector<Json> orphan_records;
  for (const auto& [file_name, record] : orphan_candidates) {
    if (exists(output_directory_ / file_name))
      orphan_records.push_back(record.copy_without_members({"row"}));
  }

  if (!orphan_records.empty()) lock->write_file(orphans_path_, to_json_lines(orphan_records));
  lock->write_file(manifest_path_, to_json_lines(row_records));
  if (orphan_records.empty()) fs::remove(orphans_path_);
}

}  // namespace medit
