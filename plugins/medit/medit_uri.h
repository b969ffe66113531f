#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace medit {

/// Holds the parts of medit://SOURCE?cuts=CUTS, where SOURCE and CUTS are percent-encoded paths.
struct MeditUri {
  std::string source_path;
  std::string cut_list_path;

  [[nodiscard]] static std::optional<MeditUri> from_string(std::string_view uri_text);
  [[nodiscard]] std::string to_string() const;
};

}  // namespace medit
