#pragma once

#include "medit/dataset/dataset.h"

namespace medit {

/// Returns at most `max_length` characters of `text` as ASCII letters, digits and inner hyphens.
[[nodiscard]] std::string make_slug(const std::string& text, std::size_t max_length);

/// Returns a file name without an extension for each row. It depends on the row's video, message,
/// annotator and model, but not on its index. The names are unique even if case is ignored. Runs
/// resume by these names, so the hashed text must not change.
[[nodiscard]] std::vector<std::string> make_output_names(const Dataset& dataset);

}  // namespace medit
