#include "medit/train/message_generation.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

using Messages = std::vector<std::string>;

TEST(messages_are_parsed_from_json) {
  for (
      const char* response_text :
      {R"({"messages": ["One", "An <image>", "Two [b]", "Three"]})",
       "<think>[\"No\"]</think>```json\n[\"One\", \" Two\\n[b]\", \"Three\", \"Four\"]\n```",
       R"({"Messages": [{"message": "One"}, {"message": "one."}, {"message": "Two [b]"}, {"message": "Three"}]})"})
    EXPECT_EQ(parse_generated_messages(response_text), Messages{"One", "Two [b]", "Three"});
}

TEST(messages_are_parsed_from_markdown_list) {
  for (const char* response_text : {"Here:\r\n1. **A dog runs home.**\r\n   - a clear and concrete "
                                    "one\r\n**Message 2:** \"Run\" says \"Bob\"\r\n",
                                    "- **Clear:** \"A dog runs home.\"\n* \"Run\" says \"Bob\""})
    EXPECT_EQ(parse_generated_messages(response_text),
              Messages{"A dog runs home.", R"("Run" says "Bob")"});
}

TEST(response_without_messages_produces_empty_list) {
  for (const char* response_text :
       {"", "]x[", "[1, 2, 3]", R"(["<text>", ""])", "<think>1. A dog runs home.",
        "Sorry, I cannot:\n- it is against the rules", "### 1. Clear and concrete\nA dog.",
        "1. Less clear\n2. **Clear and concrete:**"})
    EXPECT_EQ(parse_generated_messages(response_text), Messages{});
}

TEST(corrupt_response_produces_only_nonempty_utf8_messages) {
  test::Rng rng{3};
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string response_text = rng.generate_bool(2)
                                    ? R"({"messages": ["One", {"message": "Two"}, "Three"]})"
                                    : "1. One\n2. Two\n3. Three";
    response_text[rng.generate_integer<std::size_t>(0, response_text.size() - 1)] =
        static_cast<char>(rng.generate_integer(0, 255));
    for (const std::string& message : parse_generated_messages(response_text))
      EXPECT(!message.empty() && Json::make_string(message).get_string() == message);
  }
}

}  // namespace
}  // namespace medit
