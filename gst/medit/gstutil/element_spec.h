#pragma once

#include <string>
#include <utility>
#include <vector>

namespace medit {

/// An element factory name and property values, in gst-launch-1.0 syntax.
struct ElementSpec {
  std::string factory_name;
  std::vector<std::pair<std::string, std::string>> properties;
};

}  // namespace medit
