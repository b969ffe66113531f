#pragma once

#include <array>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "medit/util/error.h"

namespace medit {

/// The candidate separators in detection order. The comma is last because it can also be a decimal
/// separator.
inline constexpr std::array kCsvSeparators{'\t', ';', '|', ','};

struct CsvRow {
  int line_number = 0;
  std::vector<std::string> cells;  ///< The trimmed cells, without trailing empty cells.
};

/// Reads CSV rows sequentially, and skips empty rows.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : remaining_text_{text}, separator_{separator} {}

  /// Returns the next row, or a row with no cells at the end of the input.
  [[nodiscard]] CsvRow read_row();
  /// Returns the next row as read_row() does, but returns a syntax error instead of throwing it.
  /// During separator detection, an incorrect separator can cause such an error in valid text.
  [[nodiscard]] std::expected<CsvRow, Error> try_read_row();

 private:
  std::string read_cell();

  std::string_view remaining_text_;
  char separator_;
  int line_number_ = 1;
};

/// Quotes `text` as a cell, with an apostrophe before anything that a spreadsheet would evaluate as
/// a formula.
[[nodiscard]] std::string to_csv_cell(std::string_view text);
/// Removes the apostrophes that to_csv_cell() inserts from `cell`.
[[nodiscard]] std::string from_csv_cell(std::string_view cell);

}  // namespace medit
