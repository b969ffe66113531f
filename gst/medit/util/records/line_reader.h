#pragma once

#include <functional>
#include <string_view>

namespace medit {

struct LineListener {
  /// The callback that receives each line and its one-based line number.
  std::function<void(std::string_view, std::size_t)> on_line;
  /// The callback that is invoked after all complete lines of each read() are delivered, so that
  /// the listener can flush its output to a writer that is waiting for a response.
  std::function<void()> on_input_drained;
};

/// Reads the file or pipe `file_descriptor` to EOF. Throws if a line exceeds `max_line_bytes`.
void read_lines(int file_descriptor, std::size_t max_line_bytes, const LineListener& listener);

}  // namespace medit
