#pragma once

#include <string>

#include "medit/render/render.h"

namespace medit {

/// Formats the output of `medit render`. `output_path` is empty for a dry run.
[[nodiscard]] std::string format_render_report(const RenderResult& result,
                                               const std::string& output_path, Time elapsed_time);
[[nodiscard]] Json make_render_report(const RenderResult& result, const std::string& output_path,
                                      Time elapsed_time);

}  // namespace medit
