#include "medit/util/records/csv.h"

#include <algorithm>
#include <format>

#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

bool is_formula(std::string_view text) {
  return !regex_search_icase(R"(^'*\s*[-=+@])", text).empty();
}

}  // namespace

std::string CsvReader::read_cell() {
  std::string cell;
  remaining_text_.remove_prefix(
      std::min(remaining_text_.find_first_not_of(' '), remaining_text_.size()));
  for (bool is_first_span = true; remaining_text_.starts_with('"'); is_first_span = false) {
    const auto closing_quote_index = remaining_text_.find('"', 1);
    if (closing_quote_index == std::string_view::npos)
      throw Error{ErrorCode::invalid_data, "line {}: unterminated quoted cell", line_number_};
    cell += is_first_span ? remaining_text_.substr(1, closing_quote_index - 1)
                          : remaining_text_.substr(0, closing_quote_index);
    remaining_text_.remove_prefix(closing_quote_index + 1);
  }
  line_number_ += static_cast<int>(std::ranges::count(cell, '\n'));
  const std::string_view unquoted_text =
      remaining_text_.substr(0, remaining_text_.find_first_of(std::string{separator_, '\r', '\n'}));
  remaining_text_.remove_prefix(unquoted_text.size());
  std::erase(cell, '\r');
  return std::string{trim_whitespace(cell.append(unquoted_text))};
}

CsvRow CsvReader::read_row() {
  constexpr std::size_t kMaxCellCount = 20'000;
  CsvRow row;
  while (row.cells.empty() && !remaining_text_.empty()) {
    row.line_number = line_number_;
    for (bool has_more_cells = true; has_more_cells;) {
      row.cells.push_back(read_cell());
      if (row.cells.size() > kMaxCellCount)
        throw Error{ErrorCode::invalid_data, "line {}: row exceeds the limit of {} columns",
                    line_number_, kMaxCellCount};
      has_more_cells = remaining_text_.starts_with(separator_);
      remaining_text_.remove_prefix(remaining_text_.starts_with("\r\n")
                                        ? 2
                                        : std::min<std::size_t>(remaining_text_.size(), 1));
    }
    ++line_number_;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  }
  return row;
}

std::expected<CsvRow, Error> CsvReader::try_read_row() {
  try {
    return read_row();
  } catch (const Error& error) {
    return std::unexpected{error};
  }
}

std::string to_csv_cell(std::string_view text) {
  if (text.empty()) return "";
  // A spreadsheet that uses semicolons or tabs as separators can split a quoted cell, so a formula
  // after one of those characters is escaped too.
  const std::string escaped_text =
      regex_replace_icase(text, R"(([;\t\r\n])(?='*\s*"*[-=+@]))", R"(\1')");
  return std::format("\"{}{}\"", is_formula(text) ? "'" : "",
                     regex_replace_icase(escaped_text, "\"", "\"\""));
}

std::string from_csv_cell(std::string_view cell) {
  if (cell.starts_with('\'') && is_formula(cell)) cell.remove_prefix(1);
  return regex_replace_icase(cell, R"(([;\t\r\n])'(?='*\s*"*[-=+@]))", R"(\1)");
}

}  // namespace medit
