#include "medit/mllm/prompt.h"
#include "support/check.h"

namespace medit {
namespace {

TEST(placeholders_in_values_are_not_expanded) {
  const Prompt prompt{"", R"({"a": {message}} {end} {other} {)"};
  EXPECT_EQ(prompt.expand_placeholders({{"message", "{end}"}, {"end", "9"}}),
            R"({"a": {end}} 9 {other} {)");
}

TEST(prompt_file_requires_message_placeholder) {
  EXPECT_ERROR(Prompt(test::write_file("prompt.txt", "Cut it."), "{message}"),
               "prompt.txt: the prompt must contain the placeholder {message}");
}

TEST(time_label_has_enough_decimals_to_identify_frame) {
  const auto format_label = [](Time start_time, Time duration) {
    return format_time_label({.display_range = {start_time, start_time + duration}});
  };
  EXPECT_EQ(format_label(12'512ms, 33ms), "<12.5 seconds>");
  EXPECT_EQ(format_label(12'546ms, 33ms), "<12.55 seconds>");
  EXPECT_EQ(format_label(12'546ms, 4ms), "<12.546 seconds>");
}

}  // namespace
}  // namespace medit
