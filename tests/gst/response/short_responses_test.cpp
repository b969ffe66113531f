#include "medit/response/short_responses.h"
#include "support/check.h"

namespace medit {
namespace {

TEST(choice_is_parsed_only_if_unambiguous) {
  for (const char* response :
       {R"({"choice": "A"})", "a", "**Edit A**.", "<answer>1</answer>", "B?</think>The first one",
        "Edit B is slow, so I prefer Edit A.", "```json\n{\"why\": \"B\", \"winner\": \"a\"}\n```"})
    EXPECT(parse_pairwise_choice(response) == true);
  for (const char* response : {"Answer: B", "B<Reasoning>I prefer A at first</reasoning>",
                               "A close call, but B is better."})
    EXPECT(parse_pairwise_choice(response) == false);
  for (const char* response : {"", "A or B", "<think>A", "[THINK]I prefer A",
                               "I pick a side later.", R"({"choice": "both"})"})
    EXPECT(!parse_pairwise_choice(response));
}

TEST(rating_must_be_an_integer_from_1_to_5) {
  for (const char* response :
       {R"({"ambiguity": 4})", "ambiguity: 1</think>**Ambiguity (1-5):** 4/5",
        R"("Ambiguity": "4.0")"})
    EXPECT_EQ(parse_rating(response, "ambiguity").value_or(0), 4);
  for (const char* response :
       {"ambiguity: 45", "ambiguity: 0", "ambiguity: 2.5", "ambiguity: 2-3", "contextfulness: 4"})
    EXPECT(!parse_rating(response, "ambiguity"));
}

}  // namespace
}  // namespace medit
