#include "medit/util/records/parquet.h"

#include <fcntl.h>
#include <gio/gio.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// The file is passed as duckdb's stdin, so that its path is never parsed as SQL, a glob or a URL.
constexpr const char* kParquetQuery =
    "SET autoinstall_known_extensions = false; SET enable_progress_bar = false; "
    "COPY (FROM read_parquet('/dev/fd/0')) TO '/dev/stdout' (FORMAT json)";

/// Reads `stream` to EOF, or up to the first block that exceeds `max_bytes` in total.
std::string read_input_stream(GInputStream* stream, std::size_t max_bytes) {
  std::string text;
  std::array<char, 1 << 16> block{};
  while (text.size() <= max_bytes) {
    const gssize byte_count =
        g_input_stream_read(stream, block.data(), block.size(), nullptr, nullptr);
    if (byte_count <= 0) break;
    text.append(block.data(), byte_count);
  }
  return text;
}

}  // namespace

bool is_parquet_file(const std::string& path) {
  if (to_lowercase(path).ends_with(".parquet")) return true;
  // Files in the Hugging Face cache are named by hash and have no extension. Only regular files are
  // probed, because reading would consume the first bytes of a pipe.
  std::error_code ignored_error;
  std::string magic_bytes(4, '\0');
  return std::filesystem::is_regular_file(path, ignored_error) &&
         std::ifstream{path}.read(magic_bytes.data(), std::ssize(magic_bytes)) &&
         magic_bytes == "PAR1";
}

std::string read_parquet_as_json_lines(const std::string& path, std::size_t max_bytes) {
  const int file_descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file_descriptor < 0)
    throw Error{ErrorCode::read_failed, "cannot be read: {}", g_strerror(errno)};
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(static_cast<GSubprocessFlags>(
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE));
  g_subprocess_launcher_take_stdin_fd(launcher, file_descriptor);
  g_autoptr(GSubprocess) duckdb_process =
      g_subprocess_launcher_spawn(launcher, nullptr, "duckdb", "-init", "/dev/null", "-batch",
                                  "-bail", "-c", kParquetQuery, nullptr);
  if (!duckdb_process) {
    throw Error{
        ErrorCode::unsupported_format,
        "reading Parquet requires the duckdb program; install duckdb-cli with pip or conda"};
  }
  std::string text = read_input_stream(g_subprocess_get_stdout_pipe(duckdb_process), max_bytes);
  if (text.size() > max_bytes) g_subprocess_force_exit(duckdb_process);
  if (g_subprocess_wait_check(duckdb_process, nullptr, nullptr) && text.size() <= max_bytes)
    return text;
  if (text.size() > max_bytes)
    throw Error{ErrorCode::invalid_data, "decoded Parquet data exceeds the limit of {} MiB",
                max_bytes >> 20};
  const auto error_groups = regex_search_icase(R"((?m)^[a-z ]*Error: ([^\n]*))", text);
  throw Error{ErrorCode::invalid_data, "duckdb failed to read the Parquet file: {}",
              error_groups.empty()
                  ? "no error message in its output"
                  : regex_replace_icase(error_groups[1], " ?['\"]/dev/fd/0['\"]", "")};
}

}  // namespace medit
