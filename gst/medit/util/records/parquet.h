#pragma once

#include <string>

namespace medit {

/// Returns whether `path` has the .parquet extension, or is a regular file that starts with "PAR1".
[[nodiscard]] bool is_parquet_file(const std::string& path);

/// Converts the Parquet file at `path` to JSON Lines by running the duckdb program. Throws if the
/// result exceeds `max_bytes`.
[[nodiscard]] std::string read_parquet_as_json_lines(const std::string& path,
                                                     std::size_t max_bytes);

}  // namespace medit
