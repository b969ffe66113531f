#pragma once

#include <string>
#include <vector>

namespace medit {

/// Holds the --help content of one subcommand.
struct ManSection {
  std::string name, summary, usage;
  std::vector<std::pair<std::string, std::string>> options;  ///< Pairs of names and help text.
};

/// Returns the roff source of medit(1), with a subsection for each of `sections`.
[[nodiscard]] std::string format_man_page(const std::vector<ManSection>& sections);

}  // namespace medit
