#pragma once

#include <string>
#include <vector>

namespace medit {

struct Table {
  enum class Format { text, csv, markdown, latex };

  struct Cell {
    std::string content;
    /// If false, `content` is user-supplied text, which is escaped for the output format.
    bool is_numeric = true;
  };

  std::string caption;
  std::vector<std::string> column_titles;
  std::vector<std::vector<Cell>> rows;

  [[nodiscard]] std::string to_text(Format format) const;
};

}  // namespace medit
