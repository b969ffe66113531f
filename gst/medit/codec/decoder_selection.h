#pragma once

#include <vector>

#include "medit/gstutil/elements.h"

namespace medit {

/// Returns the elements that decode `caps`: a decoder, preceded by a parser if it needs one, or
/// "identity" for raw caps. Throws if no decoder is installed.
[[nodiscard]] std::vector<ElementSpec> find_decoder_specs(const Caps& caps);

}  // namespace medit
