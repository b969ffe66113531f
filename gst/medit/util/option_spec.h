#pragma once

#include <string>
#include <variant>
#include <vector>

#include "medit/util/time.h"

namespace medit {

/// Describes one option, from which both an element property and a command-line option are
/// generated.
struct OptionSpec {
  const char* name;
  const char* help_text;
  std::variant<std::string*, bool*, int*, double*, Time*> value_pointer;
  /// The valid range of a number, or of a Time in seconds. A default below `min_value` means that
  /// the option is unset.
  double min_value = 0, max_value = 0;
};

using OptionSpecs = std::vector<OptionSpec>;

[[nodiscard]] inline OptionSpecs operator+(OptionSpecs first_specs,
                                           const OptionSpecs& second_specs) {
  first_specs.insert(first_specs.end(), second_specs.begin(), second_specs.end());
  return first_specs;
}

}  // namespace medit
