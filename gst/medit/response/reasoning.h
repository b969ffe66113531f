#pragma once

#include <array>
#include <string>
#include <string_view>

namespace medit {

/// A pair of tags that delimit a model's reasoning. They are matched case-insensitively.
struct ReasoningTags {
  std::string_view open_tag, close_tag;
};

inline constexpr std::array<ReasoningTags, 5> kReasoningTags{{{"<think>", "</think>"},
                                                              {"<thinking>", "</thinking>"},
                                                              {"<thought>", "</thought>"},
                                                              {"<reasoning>", "</reasoning>"},
                                                              {"[think]", "[/think]"}}};

[[nodiscard]] constexpr bool can_start_tag(char character) {
  return character == '<' || character == '[';
}

/// Returns `response` without its reasoning blocks. A block without an opening tag extends from the
/// start of `response`, and a block without a closing tag extends to its end.
[[nodiscard]] std::string strip_reasoning(std::string_view response);

}  // namespace medit
