#include "medit/response/reasoning.h"

#include <algorithm>

#include "medit/util/strings.h"

namespace medit {

std::string strip_reasoning(std::string_view response) {
  std::string stripped_response;
  bool is_in_reasoning_block = false;
  const auto consume_tag = [&](std::string_view tag) {
    if (!is_text_equal_icase(response.substr(0, tag.size()), tag)) return false;
    response.remove_prefix(tag.size());
    return true;
  };
  while (!response.empty()) {
    std::size_t text_size = 0;
    if (std::ranges::any_of(kReasoningTags, consume_tag, &ReasoningTags::open_tag)) {
      is_in_reasoning_block = true;
    } else if (std::ranges::any_of(kReasoningTags, consume_tag, &ReasoningTags::close_tag)) {
      if (!is_in_reasoning_block) stripped_response.clear();
      is_in_reasoning_block = false;
    } else {
      text_size =
          std::find_if(response.begin() + 1, response.end(), can_start_tag) - response.begin();
    }
    if (!is_in_reasoning_block) stripped_response += response.substr(0, text_size);
    response.remove_prefix(text_size);
  }
  return stripped_response;
}

}  // namespace medit
