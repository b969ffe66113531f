#include "medit/response/short_responses.h"

#include <format>

#include "medit/response/reasoning.h"
#include "medit/util/strings.h"

namespace medit {

bool is_refusal(std::string_view response) {
  const std::string stripped_response = strip_reasoning(response);
  return stripped_response.find_first_of("[{<") == std::string::npos &&
         !regex_search_icase(
              R"(^\W*(I\W*a?m )?sorry[,.!]|^[^.\n\d]{0,60})"
              R"(\b(I (can\W{1,3}t|cannot|won\W{1,3}t|will not)|(am|m) (unable|not able))\b)",
              stripped_response)
              .empty();
}

bool has_empty_list(std::string_view response) {
  return !regex_search_icase(R"(\[\s*\])", strip_reasoning(response)).empty();
}

std::optional<bool> parse_pairwise_choice(std::string_view response) {
  const std::string stripped_response = strip_reasoning(response);
  // "a" is also an article, so in a sentence only an uppercase "A" or "B" matches.
  for (const char* pattern :
       {R"re((?s)^.*"(?:choice|winner|answer)"\s*:\s*"?(?:edit )?(a|b|1|2|first|second)\b)re",
        R"(^\W*(?:answer\W+)?(?:edit |the )?(a|b|1|2|first|second))"
        R"((?: edit| one)?\W*(?:answer\W*)?$)",
        R"((?s)^.*\b(?:choice|winner|answer|choose|prefer|pick)(?: is)?\W+(?:edit )?((?-i:A|B)))"
        R"(\b(?! [a-z]+ (?:edit|cut|shot)))",
        R"((?s)^.*\b((?-i:A|B))\W* (?:is (?:the )?better|wins))"}) {
    if (const auto match_groups = regex_search_icase(pattern, stripped_response);
        !match_groups.empty())
      return !regex_search_icase("^(a|1|first)$", match_groups[1]).empty();
  }
  return {};
}

std::optional<int> parse_rating(std::string_view response, const std::string& scale_name) {
  const auto match_groups = regex_search_icase(
      std::format(R"((?s)^.*{}(?: score| \(1.5\))?(?: is)?[^\w(]+([1-5])(?:\.0+)?(?![\d-]|\.\d))",
                  scale_name)
          .c_str(),
      strip_reasoning(response));
  return match_groups.empty() ? std::nullopt : std::optional{std::stoi(match_groups[1])};
}

}  // namespace medit
