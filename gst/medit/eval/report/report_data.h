#pragma once

#include "medit/eval/evaluation_set.h"

namespace medit {

/// Returns the input of report.js: `score_report`, which must have per-case results, and the cuts
/// of every edit. `video_paths` maps video IDs to paths, which are made relative to `page_path`.
[[nodiscard]] Json make_report_data(const EvaluationSet& evaluation_set, const Json& score_report,
                                    const std::map<std::string, std::string>& video_paths,
                                    const std::string& page_path);

}  // namespace medit
