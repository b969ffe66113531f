#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Parses responses that consist of a word or a number, in JSON or in plain text.
namespace medit {

/// Returns whether `response` starts with a refusal and contains no list. Numbers in such a
/// response are not cuts.
[[nodiscard]] bool is_refusal(std::string_view response);
[[nodiscard]] bool has_empty_list(std::string_view response);

/// Returns true if `response` chooses edit A, false if it chooses edit B, and nullopt if it has no
/// unambiguous choice.
[[nodiscard]] std::optional<bool> parse_pairwise_choice(std::string_view response);

/// Returns the last rating from 1 to 5 that `response` contains for `scale_name`, or nullopt.
[[nodiscard]] std::optional<int> parse_rating(std::string_view response,
                                              const std::string& scale_name);

}  // namespace medit
