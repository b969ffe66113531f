#include "medit/eval/table.h"

#include <glib.h>

#include <algorithm>
#include <span>

#include "medit/util/records/csv.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Format = Table::Format;
using TableLine = std::vector<std::string>;

std::string join_cells(const TableLine& line, const char* separator) {
  std::string text;
  for (const std::string& cell : line)
    text.append(&cell == line.data() ? "" : separator).append(cell);
  return text;
}

std::string escape_latex(std::string_view text) {
  std::string escaped_text;
  for (const char character : text) {
    const bool is_special = std::string_view{"\\{}$&#^_%~<>|[]*\""}.contains(character);
    const bool has_short_form = std::string_view{"{}$&#_%"}.contains(character);
    if (!is_special) {
      escaped_text += character;
    } else {
      escaped_text.append("\\").append(
          has_short_form ? std::string{character}
                         : std::string{"symbol{"}.append(std::to_string(character)).append("}"));
    }
  }
  return escaped_text;
}

std::string escape_cell(const Table::Cell& cell, Format format) {
  if (format == Format::csv) return cell.is_numeric ? cell.content : to_csv_cell(cell.content);
  std::string line = regex_replace_icase(cell.content, R"([\x00-\x1F\x7F]+)", " ");
  if (format == Format::latex)
    return cell.is_numeric ? regex_replace_icase(line, "%", R"(\\%)") : escape_latex(line);
  if (format == Format::text || cell.is_numeric) return line;
  return regex_replace_icase(
      regex_replace_icase(regex_replace_icase(line, "&", "&amp;"), "<", "&lt;"),
      R"(([][\\`*_|~$>!:]))", R"(\\\1)");
}

std::string format_text_table(const std::vector<TableLine>& lines,
                              const std::vector<bool>& right_aligned_columns) {
  const auto get_cell_width = [](const std::string& cell) {
    return g_utf8_strlen(cell.c_str(), -1);
  };
  std::vector<long> column_widths(lines[0].size());
  for (const TableLine& line : lines)
    std::ranges::transform(line, column_widths, column_widths.begin(),
                           [&](const std::string& cell, long max_width) {
                             return std::max(get_cell_width(cell), max_width);
                           });
  std::string text;
  for (TableLine line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      line[i].insert(right_aligned_columns[i] ? 0 : line[i].size(),
                     column_widths[i] - get_cell_width(line[i]), ' ');
    text += regex_replace_icase(join_cells(line, "  "), " +$", "") + "\n";
  }
  return text;
}

/// Concatenates `lines`. Each is written as `prefix`, its cells joined by `separator`, and
/// `suffix`.
std::string join_table_lines(std::span<const TableLine> lines, const char* prefix,
                             const char* separator, const char* suffix) {
  std::string text;
  for (const TableLine& line : lines)
    text.append(prefix).append(join_cells(line, separator)).append(suffix);
  return text;
}

std::string format_markdown_table(std::span<const TableLine> lines,
                                  const std::vector<bool>& right_aligned_columns) {
  std::string text = join_table_lines(lines.first(1), "| ", " | ", " |\n|");
  for (const bool is_right_aligned : right_aligned_columns)
    text += is_right_aligned ? "---:|" : "---|";
  return text.append("\n").append(join_table_lines(lines.subspan(1), "| ", " | ", " |\n"));
}

std::string format_latex_table(std::span<const TableLine> lines,
                               const std::vector<bool>& right_aligned_columns) {
  std::string text = "\\begin{tabular}{";
  for (const bool is_right_aligned : right_aligned_columns) text += is_right_aligned ? 'r' : 'l';
  text += "}\n\\hline\n";
  for (const auto section : {lines.first(1), lines.subspan(1)})
    text.append(join_table_lines(section, "", " & ", " \\\\\n")).append("\\hline\n");
  return text + "\\end{tabular}\n";
}

}  // namespace

std::string Table::to_text(Format format) const {
  std::vector<TableLine> lines(1);
  std::vector<bool> right_aligned_columns;
  for (const std::string& title : column_titles) {
    right_aligned_columns.push_back(!rows.empty() && rows[0][lines[0].size()].is_numeric);
    lines[0].push_back(escape_cell({title}, format));
  }
  for (const std::vector<Cell>& row : rows) {
    TableLine& line = lines.emplace_back();
    for (const Cell& cell : row) line.push_back(escape_cell(cell, format));
  }
  if (format == Format::csv) return join_table_lines(lines, "", ",", "\n");
  const std::string heading = caption.empty() ? "" : escape_cell({caption, false}, format) + "\n\n";
  if (format == Format::text) return heading + format_text_table(lines, right_aligned_columns);
  return heading + (format == Format::latex ? format_latex_table : format_markdown_table)(
                       lines, right_aligned_columns);
}

}  // namespace medit
