#pragma once

#include "medit/eval/table.h"
#include "medit/util/json/json.h"

namespace medit {

/// Formats the tables of `score_report`. CSV output is a single table of unrounded values: the
/// per-case table if `score_report` has per-case results, and the main table otherwise.
[[nodiscard]] std::string format_score_tables(const Json& score_report, Table::Format format);

/// Returns a table with a row for each element of `model_rows` that has a win rate.
[[nodiscard]] Table make_preference_table(const std::vector<Json>& model_rows);

/// Returns a table of `study_results`, which is the output of aggregate_study().
[[nodiscard]] Table make_study_table(const Json& study_results);

}  // namespace medit
