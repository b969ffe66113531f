#include "medit/eval/score_tables.h"

#include <algorithm>
#include <format>

#include "medit/eval/difficulty.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Cell = Table::Cell;
using Cells = std::vector<Cell>;

enum class NumberStyle { exact, rounded, percent };

Cell make_text_cell(const Json& row, std::string_view column_name) {
  return {row.get_identifier(column_name), false};
}

Cell make_number_cell(const std::optional<Json>& number, NumberStyle style = NumberStyle::rounded) {
  if (!number) return {style == NumberStyle::exact ? "" : "-"};
  if (style == NumberStyle::exact) return {number->serialize()};
  return {style == NumberStyle::percent ? std::format("{:.1f}%", 100 * number->get_number())
                                        : std::format("{:.3f}", number->get_number())};
}

Cell make_interval_cell(const std::optional<Json>& bounds,
                        NumberStyle style = NumberStyle::rounded) {
  if (!bounds) return {"-"};
  return {std::format("{} to {}", make_number_cell(bounds->get_elements()[0], style).content,
                      make_number_cell(bounds->get_elements()[1], style).content)};
}

Cell make_p_value_cell(const std::optional<Json>& p_value) {
  return {p_value ? std::format("{:.2g}", p_value->get_number()) : "-"};
}

void add_metric_cells(const Json& row, NumberStyle style, Cells& cells) {
  for (const char* metric_name : kMetricNames)
    cells.push_back(make_number_cell(row.at("metrics").find(metric_name), style));
}

Table make_main_table(const Json& score_report, NumberStyle style) {
  std::vector<Json> rows = score_report.at("models").get_elements();
  const bool has_preference =
      std::ranges::any_of(rows, [](const Json& row) { return row.find("preference").has_value(); });
  rows.insert(rows.begin(), score_report.at("random"));
  rows.push_back(score_report.at("human"));
  Table table{std::format("{} cases of {} videos", score_report.get_identifier("cases"),
                          score_report.get_identifier("videos")),
              {"Model"}};
  table.column_titles.insert(table.column_titles.end(), kMetricNames.begin(), kMetricNames.end());
  table.column_titles.insert(table.column_titles.end(), {"mIoU low", "mIoU high"});
  if (has_preference) table.column_titles.emplace_back("Pref.");
  table.column_titles.insert(table.column_titles.end(), {"Missing", "Failed"});
  for (const Json& row : rows) {
    Cells& cells = table.rows.emplace_back(Cells{make_text_cell(row, "model")});
    add_metric_cells(row, style, cells);
    const auto bounds = row.find_nested_member("intervals/mIoU");
    for (const int bound_index : {0, 1})
      cells.push_back(make_number_cell(
          bounds ? std::optional{bounds->get_elements()[bound_index]} : std::nullopt, style));
    if (has_preference)
      cells.push_back(make_number_cell(row.find_nested_member("preference/win_rate"),
                                       style == NumberStyle::exact ? style : NumberStyle::percent));
    cells.insert(cells.end(), {{row.get_identifier("missing")}, {row.get_identifier("failed")}});
  }
  return table;
}

Table make_case_table(const Json& score_report, NumberStyle style) {
  Table table{"Cases", {"Model", "Video", "Message", "Status"}};
  table.column_titles.insert(table.column_titles.end(), kMetricNames.begin(), kMetricNames.end());
  for (const Json& model : score_report.at("models").get_elements()) {
    for (const Json& row : model.find("per_case").value_or(Json::make_array({})).get_elements())
      add_metric_cells(row, style,
                       table.rows.emplace_back(
                           Cells{make_text_cell(model, "model"), make_text_cell(row, "video_id"),
                                 make_text_cell(row, "message"), make_text_cell(row, "status")}));
  }
  return table;
}

Table make_cross_f1_table(const Json& score_report) {
  return {"",
          {"Cross-Annotator F1-Avg", "Cross-Message F1-Avg"},
          {{make_number_cell(score_report.find("cross_annotator_f1")),
            make_number_cell(score_report.find("cross_message_f1"))}}};
}

Table make_difficulty_table(const Json& score_report, const char* label_name) {
  const std::string model_labelled_count = score_report.get_identifier("model_labelled_cases");
  Table table{std::format("mIoU (standard error) by {}{}", label_name,
                          model_labelled_count == "0"
                              ? ""
                              : std::format("; {} cases are model-labelled", model_labelled_count)),
              {"Model", "1", "2", "3", "4", "5", "r", "p"}};
  std::vector<Json> rows = score_report.at("models").get_elements();
  if (rows.size() > 1)
    rows.push_back(Json::make_object({{"model", Json::make_string("All models")},
                                      {"difficulty", score_report.at("difficulty")}}));
  for (const Json& row : rows) {
    const auto breakdown = row.at("difficulty").find(label_name);
    if (!breakdown) continue;
    Cells& cells = table.rows.emplace_back(6, Cell{"-"});
    cells[0] = make_text_cell(row, "model");
    for (const Json& level : breakdown->at("levels").get_elements())
      cells.at(std::stoi(level.get_identifier("level"))) = {
          std::format("{} ({})", make_number_cell(level.at("mIoU")).content,
                      make_number_cell(level.find("standard_error")).content)};
    cells.insert(cells.end(),
                 {make_number_cell(breakdown->find("r")), make_p_value_cell(breakdown->find("p"))});
  }
  return table;
}

Table make_comparison_table(const Json& score_report) {
  const auto row = score_report.find("comparison");
  if (!row) return {};
  Table table{
      std::format("{} minus {}", row->get_identifier("model"), row->get_identifier("against")),
      {"Metric", "Difference", "95% interval", "p"}};
  for (const char* metric_name : kMetricNames)
    table.rows.push_back({{metric_name, false},
                          make_number_cell(row->at("metrics").find(metric_name)),
                          make_interval_cell(row->at("intervals").find(metric_name)),
                          make_p_value_cell(row->at("p").find(metric_name))});
  return table;
}

}  // namespace

std::string format_score_tables(const Json& score_report, Table::Format format) {
  if (format == Table::Format::csv) {
    const Table case_table = make_case_table(score_report, NumberStyle::exact);
    return (case_table.rows.empty() ? make_main_table(score_report, NumberStyle::exact)
                                    : case_table)
        .to_text(format);
  }
  std::string text;
  for (const Table& table :
       {make_main_table(score_report, NumberStyle::rounded), make_cross_f1_table(score_report),
        make_difficulty_table(score_report, kDifficultyLabelNames[0]),
        make_difficulty_table(score_report, kDifficultyLabelNames[1]),
        make_comparison_table(score_report), make_case_table(score_report, NumberStyle::rounded)}) {
    if (!table.rows.empty()) text.append(text.empty() ? "" : "\n").append(table.to_text(format));
  }
  return text;
}

Table make_preference_table(const std::vector<Json>& model_rows) {
  Table table{"",
              {"Model", "Win rate", "95% interval", "Orders agree", "Position bias", "Pairs",
               "Unjudged", "Forfeited cases"}};
  for (const Json& model : model_rows) {
    if (!model.find("win_rate")) continue;
    table.rows.push_back({make_text_cell(model, "model"),
                          make_number_cell(model.find("win_rate"), NumberStyle::percent),
                          make_interval_cell(model.find("interval"), NumberStyle::percent),
                          make_number_cell(model.find("order_agreement"), NumberStyle::percent),
                          make_number_cell(model.find("position_bias")),
                          {model.get_identifier("pairs")},
                          {model.get_identifier("unjudged_pairs")},
                          {model.get_identifier("forfeited_cases")}});
  }
  return table;
}

Table make_study_table(const Json& study_results) {
  Table table{
      std::format("{} evaluations of {} pairs by {} evaluators, against {}",
                  study_results.get_identifier("evaluations"),
                  study_results.get_identifier("pairs"), study_results.get_identifier("evaluators"),
                  study_results.get_identifier("model")),
      {"Question", "Editor", "Model", "Gap", "95% interval of the gap", "Agreement", "Kappa"}};
  for (const auto& [question_name, row] : study_results.at("questions").get_members()) {
    const NumberStyle style =
        question_name.ends_with("choice") ? NumberStyle::percent : NumberStyle::rounded;
    table.rows.push_back({{regex_replace_icase(question_name, "_", " "), false},
                          make_number_cell(row.find_nested_member("editor/value"), style),
                          make_number_cell(row.find_nested_member("model/value"), style),
                          make_number_cell(row.find_nested_member("gap/value"), style),
                          make_interval_cell(row.find_nested_member("gap/interval"), style),
                          make_number_cell(row.find("agreement"), NumberStyle::percent),
                          make_number_cell(row.find("kappa"))});
  }
  return table;
}

}  // namespace medit
