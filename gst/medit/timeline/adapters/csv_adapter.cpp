#include <algorithm>
#include <array>
#include <format>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/log.h"
#include "medit/util/records/csv.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// The number of leading rows that are searched for the header or the first cut.
constexpr int kMaxPreambleRowCount = 100;

/// The separator, first data line and column indices of a CSV cut list.
struct CsvLayout {
  char separator = ',';
  int first_data_line_number = 0;
  std::optional<std::size_t> start_column_index, end_column_index, duration_column_index,
      rationale_column_index, source_column_index;
  std::size_t column_count = 0;
  bool has_header = false;
};

std::string_view get_cell(const CsvRow& row, std::optional<std::size_t> column_index) {
  return column_index && *column_index < row.cells.size()
             ? std::string_view{row.cells[*column_index]}
             : "";
}

/// Converts `column_name` to lower-case words: "Start time (s)" becomes "start time s", and
/// "start_time" becomes "start time".
std::string normalize_column_name(std::string_view column_name) {
  return to_lowercase(trim_whitespace(regex_replace_icase(column_name, "[^a-z0-9]+", " ")));
}

/// Returns the index of the column of `header_row` that matches the first applicable regex in
/// `name_patterns`. Throws if two columns match that regex.
std::optional<std::size_t> find_column(const CsvRow& header_row,
                                       std::initializer_list<std::string> name_patterns) {
  for (const std::string& name_pattern : name_patterns) {
    std::optional<std::size_t> matched_index;
    for (std::size_t column_index = 0; column_index < header_row.cells.size(); ++column_index) {
      if (regex_search_icase(("^(?:" + name_pattern + ")$").c_str(),
                             normalize_column_name(header_row.cells[column_index]))
              .empty())
        continue;
      if (matched_index) {
        throw Error{ErrorCode::invalid_cut_list,
                    "line {}: columns {} and {} map to the same field; rename one of the columns",
                    header_row.line_number, quote_text(header_row.cells[*matched_index]),
                    quote_text(header_row.cells[column_index])};
      }
      matched_index = column_index;
    }
    if (matched_index) return matched_index;
  }
  return {};
}

std::optional<std::size_t> find_time_column(const CsvRow& header_row,
                                            const std::string& name_pattern) {
  const std::string unit_pattern =
      "(?: ?(?:time|timecode|timestamp|tc|point))?(?: in)?(?: ?(?:s|secs?|seconds|(?:h+ )?m+ s+(?: "
      "f+| m+s?)?))?";
  if (const auto column_index = find_column(
          header_row, {"(?:source|src) ?(?:" + name_pattern + ")" + unit_pattern,
                       "(?:cut |clip |segment )?(?:" + name_pattern + ")" + unit_pattern}))
    return column_index;
  if (const auto unsupported_column_index = find_column(
          header_row,
          {"(?:" + name_pattern + ") ?(?:in )?(?:frames?|ms|milliseconds|min|minutes)"})) {
    throw Error{
        ErrorCode::invalid_cut_list,
        "line {}: column {} has an unsupported unit; expected seconds, clock times or timecodes",
        header_row.line_number, quote_text(header_row.cells[*unsupported_column_index])};
  }
  return {};
}

std::optional<CsvLayout> parse_header_layout(const CsvRow& row) {
  if (row.cells.size() < 2) return {};
  CsvLayout layout{.first_data_line_number = row.line_number + 1,
                   .start_column_index = find_time_column(row, "start|begin|in|from"),
                   .column_count = row.cells.size(),
                   .has_header = true};
  if (!layout.start_column_index) return {};
  layout.end_column_index = find_time_column(row, "end|stop|out|to");
  if (!layout.end_column_index)
    layout.duration_column_index = find_time_column(row, "duration|length");
  if (!layout.end_column_index && !layout.duration_column_index) return {};
  layout.rationale_column_index = find_column(
      row, {"rationale", "reason|why", "comments?", "notes?", "description", "label", "name"});
  layout.source_column_index = find_column(row, {"source", "source file", "file(?: ?name)?|path"});
  return layout;
}

bool has_time_syntax(std::string_view cell) {
  return !regex_search_icase(R"(^-?[.,]?\d[\d:;.,]*(e[-+]?\d+)? ?s?$)", cell).empty();
}

/// Returns LosslessCut's headerless layout if `row` fits it: start, end and label, where one of the
/// two times can be empty.
std::optional<CsvLayout> infer_headerless_layout(const CsvRow& row, char separator) {
  const auto is_time_cell = [&](std::size_t column_index) {
    const std::string_view cell = get_cell(row, column_index);
    // Splitting comma-separated drop-frame timecodes at semicolons yields cells that contain parts
    // of two timecodes.
    return has_time_syntax(cell) && (separator != ';' || regex_search_icase(",.*:", cell).empty());
  };
  const bool has_open_start = row.cells[0].empty() && is_time_cell(1);
  const bool has_open_end = is_time_cell(0) && row.cells.size() > 2 && row.cells[1].empty();
  if (!(is_time_cell(0) && is_time_cell(1)) && !has_open_start && !has_open_end) return {};
  return CsvLayout{.first_data_line_number = row.line_number,
                   .start_column_index = 0,
                   .end_column_index = 1,
                   .rationale_column_index = 2,
                   .column_count = 3};
}

/// Tries each separator on `text`, and returns the layout with the earliest first data line. A
/// layout with a header takes precedence over one without.
CsvLayout detect_layout(std::string_view text) {
  std::optional<CsvLayout> best_layout;
  std::optional<Error> syntax_error;
  for (const char separator : kCsvSeparators) {
    CsvReader reader{text, separator};
    std::optional<CsvLayout> layout;
    for (int row_index = 0; row_index < kMaxPreambleRowCount && !(layout && layout->has_header);
         ++row_index) {
      const auto row = reader.try_read_row();
      if (!row && !syntax_error) syntax_error = row.error();
      if (!row || row->cells.empty()) break;
      if (auto header_layout = parse_header_layout(*row)) layout = header_layout;
      if (!layout) layout = infer_headerless_layout(*row, separator);
    }
    if (!layout) continue;
    layout->separator = separator;
    const auto get_sort_key = [](const CsvLayout& candidate) {
      return std::pair{!candidate.has_header, candidate.first_data_line_number};
    };
    if (!best_layout || get_sort_key(*layout) < get_sort_key(*best_layout)) best_layout = layout;
  }
  if (best_layout) return *best_layout;
  throw syntax_error.value_or(Error{
      ErrorCode::invalid_cut_list,
      "expected a CSV header with start and end columns, or a row that begins with two times"});
}

Cut read_csv_cut(const CsvRow& row, const CsvLayout& layout, int cut_number) {
  // Without a header, extra cells are an error only if the third cell is a time, because
  // LosslessCut appends tag columns.
  if (row.cells.size() > layout.column_count &&
      (layout.has_header || has_time_syntax(row.cells[2]))) {
    throw Error{ErrorCode::invalid_cut_list,
                "row has {} cells, expected at most {}; quote each cell that contains {}",
                row.cells.size(), layout.column_count, quote_text({&layout.separator, 1})};
  }
  const std::string_view start_cell = get_cell(row, layout.start_column_index);
  const std::string_view end_cell = get_cell(
      row, layout.end_column_index ? layout.end_column_index : layout.duration_column_index);
  if (start_cell.empty() && end_cell.empty())
    throw Error{ErrorCode::invalid_cut_list, "start time and end time are missing"};
  if (layout.has_header && (start_cell.empty() || end_cell.empty())) {
    throw Error{ErrorCode::invalid_cut_list, "{} time is missing",
                start_cell.empty() ? "start" : "end"};
  }
  Cut cut{.number = cut_number,
          .start = start_cell.empty() ? 0s : parse_time(start_cell),
          .end = end_cell.empty() ? kMaxTime : parse_time(end_cell),
          .rationale = from_csv_cell(get_cell(row, layout.rationale_column_index)),
          .source_path = from_csv_cell(get_cell(row, layout.source_column_index))};
  if (layout.end_column_index) return cut;
  if (!std::holds_alternative<Time>(cut.start) || !std::holds_alternative<Time>(cut.end)) {
    throw Error{ErrorCode::invalid_cut_list,
                "timecodes require an end column, not a duration column"};
  }
  std::get<Time>(cut.end) += std::get<Time>(cut.start);
  return cut;
}

/// Returns whether `row` is a Markdown fence or a # comment. Spreadsheet error values, such as
/// #REF!, are not comments.
bool is_comment_row(const CsvRow& row, const CsvLayout& layout) {
  if (row.cells.size() == 1 && row.cells[0].starts_with("```")) return true;
  return row.cells[0].starts_with('#') &&
         regex_search_icase(R"(^#([a-z/0]+[!?]|n/a|#{3,})$)", row.cells[0]).empty() &&
         !has_time_syntax(get_cell(row, layout.start_column_index));
}

/// Throws if `row`, which precedes the first cut of a headerless table, contains a time and so is a
/// malformed cut. Rows that precede a header are not validated.
void validate_preamble_row(const CsvRow& row, const CsvLayout& layout) {
  if (layout.has_header || row.cells.size() < 2) return;
  if (has_time_syntax(row.cells[0]) || has_time_syntax(row.cells[1])) {
    std::ignore = parse_time(row.cells[0]);
    std::ignore = parse_time(row.cells[1]);
  }
}

}  // namespace

void read_csv_cuts(std::string_view text, CutList& cut_list) {
  const CsvLayout layout = detect_layout(text);
  MEDIT_DEBUG(timeline, "{}: CSV separator {:?}, has_header={}, first data line {}", cut_list.path,
              layout.separator, layout.has_header, layout.first_data_line_number);
  CsvReader reader{text, layout.separator};
  for (CsvRow row;
       !(row = reader.read_row()).cells.empty() && cut_list.cuts.size() <= CutList::kMaxCutCount;) {
    with_error_context(std::format("line {}", row.line_number), [&] {
      if (row.line_number < layout.first_data_line_number) {
        validate_preamble_row(row, layout);
      } else if (!is_comment_row(row, layout)) {
        cut_list.cuts.push_back(
            read_csv_cut(row, layout, static_cast<int>(cut_list.cuts.size()) + 1));
      }
    });
  }
}

std::string serialize_csv_cuts(const ResolvedCutList& resolved_cut_list) {
  const bool has_sources = std::ranges::any_of(
      resolved_cut_list.entries,
      [](const ResolvedCutList::Entry& entry) { return !entry.source_path.empty(); });
  // Writes six decimals, because three are ambiguous with a thousands group after a spreadsheet
  // converts the decimal point to a comma.
  const auto format_seconds = [](Time time) { return std::format("{:.6f}", to_seconds(time)); };
  std::string text = has_sources ? "start,end,rationale,source\n" : "start,end,rationale\n";
  for (const ResolvedCutList::Entry& entry : resolved_cut_list.entries) {
    text += std::format("{},{},{}{}{}\n", format_seconds(entry.range.start),
                        format_seconds(entry.range.end), to_csv_cell(entry.cut->rationale),
                        has_sources ? "," : "", to_csv_cell(entry.source_path));
  }
  return text;
}

}  // namespace medit
