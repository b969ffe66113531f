#pragma once

#include "medit/util/json/json.h"

namespace medit {

/// Returns the resource `page_name`.html as a self-contained page, with its stylesheets, its
/// scripts and `page_data` inlined.
[[nodiscard]] std::string build_page(const std::string& page_name, const Json& page_data);

}  // namespace medit
