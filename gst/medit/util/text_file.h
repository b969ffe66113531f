#pragma once

#include <cstddef>
#include <string>

namespace medit {

/// Reads the UTF-8 file or pipe at `path`, and removes its byte order mark. Throws if the input
/// exceeds `max_bytes`. Error messages do not include `path`.
[[nodiscard]] std::string read_text_file(const std::string& path, std::size_t max_bytes);
/// Reads the file at `path` as read_text_file() does, but without UTF-8 validation.
[[nodiscard]] std::string read_unvalidated_text_file(const std::string& path,
                                                     std::size_t max_bytes);

}  // namespace medit
