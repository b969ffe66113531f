#include "medit/util/records/line_reader.h"

#include <glib.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "medit/util/error.h"

namespace medit {

void read_lines(int file_descriptor, std::size_t max_line_bytes, const LineListener& listener) {
  std::array<char, 1 << 16> block{};
  std::string line;
  std::size_t line_number = 1;
  while (const ssize_t byte_count =
             TEMP_FAILURE_RETRY(read(file_descriptor, block.data(), block.size()))) {
    if (byte_count < 0)
      throw Error{ErrorCode::read_failed, "cannot be read: {}", g_strerror(errno)};
    std::string_view remaining_text{block.data(), static_cast<std::size_t>(byte_count)};
    for (auto newline_index = remaining_text.find('\n'); newline_index != std::string_view::npos;
         newline_index = remaining_text.find('\n')) {
      listener.on_line(line.append(remaining_text.substr(0, newline_index)), line_number++);
      line.clear();
      remaining_text.remove_prefix(newline_index + 1);
    }
    listener.on_input_drained();
    if (line.append(remaining_text).size() > max_line_bytes)
      throw Error{ErrorCode::invalid_data, "line {}: line length exceeds the limit of {} MiB",
                  line_number, max_line_bytes >> 20};
  }
  if (!line.empty()) listener.on_line(line, line_number);
  listener.on_input_drained();
}

}  // namespace medit
