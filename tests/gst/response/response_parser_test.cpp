#include "medit/response/response_parser.h"
#include <format>

#include "medit/util/strings.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

/// Formats `cuts` as "4-9 12.5-15", with "?" for an unparsed cut.
std::string format_cuts(std::span<const ParsedCut> cuts) {
  std::vector<std::string> formatted_cuts;
  for (const ParsedCut& cut : cuts)
    formatted_cuts.push_back(cut.range
                                 ? std::format("{}-{}", format_number(to_seconds(cut.range->start)),
                                               format_number(to_seconds(cut.range->end)))
                                 : "?");
  return test::join_strings(formatted_cuts, " ");
}

std::string parse_and_format_cuts(std::string_view text, bool should_finish_parsing = true) {
  ResponseParser parser;
  parser.parse_chunk(text);
  if (should_finish_parsing) parser.finish_parsing();
  return format_cuts(parser.get_cuts());
}

/// Pairs of a response and its expected cuts, in the format of format_cuts().
const std::vector<std::pair<std::string, std::string>> kResponseCases{
    {R"({"cuts": [{"start": 12.5, "end": 20}, {"end": 4, "start": 1}]})", "12.5-20 1-4"},
    {R"({"01:05.00 - 01:20.00":"dog runs 2-3 laps", "0:05 - 0:09": "x"})", "65-80 5-9"},
    {"<think>maybe 1-2</think><answer>8.20 to 14.75</answer> or 3-4", "8.2-14.75"},
    {"<answer>8 and 14</answer>", "8-14"},
    {"maybe [[3,9]] or 3-9</think>[[4,8]]", "4-8"},
    {"[[3,9]] no, wait</think>[[4,8]]", "4-8"},
    {"<THINK>I'd say [[3,9]]", ""},
    {"It happens in 12 - 15 seconds, and then 20 to 25.", "12-15 20-25"},
    {"Start time: 4 seconds. End time: 9 seconds\n**Start:** 0:12\n**End:** 0:15", "4-9 12-15"},
    {R"([["1:23.5", "00:01:25.50"], ["7.5s", "02:10.40s"]])", "83.5-85.5 7.5-130.4"},
    {R"({"Time Range":"from 12s to 15s"})", "12-15"},
    {R"({"relevant_windows":[["12","15"]]})", "12-15"},
    {"00:02:10,250 --> 02:12,500", "130.25-132.5"},
    {R"([["00:41:250", "00:00:43:500"]])", "41.25-43.5"},
    {"From 1 to 2 it is dull.\n```json\n[[4, 8], [9, 10],]\n```\nThat is 5-6 s.", "4-8 9-10"},
    {R"({"answer": "```json\n[{\"start\": 4, \"end\": 8}]\n```"})", "4-8"},
    {"0:01 \u2192 0:02; 0:03\u20130:04", "1-2 3-4"},
    {R"([{"start_time":"00:01","end_time":"00:05"},{"start_time":"00:10","end_time":"00:2)", "1-5"},
    {"[[1, 5], [10, 2", "1-5"},
    {R"([[2.45, "1:60"]])", "2.45-120"},
    {R"({"reasoning": "not [[1, 2]] or 3-9", "size": [1280, 720], "cuts": [[4, 8]]})", "4-8"},
    {R"([{"start": 4, "end": 8, "why": "as at 1 to 2 seconds [3, 4]", "time": "4-8"}])", "4-8"},
    {"[{'start': 4, 'duration': 2}, // not 7-8\n {start: 0:10, end: 0:12}, (20, 22)]",
     "4-6 10-12 20-22"},
    {"A 1-3 minute edit with 2-3 dogs:\n1. Cut 1 - 0:12 - 0:15\n| 2 | 0:20 | 0:25 | x |",
     "12-15 20-25"},
    {"[0:12 - 0:15] a dog\n[1, 2]\n{\"start\": 3, \"end\": 4}", "12-15 1-2 3-4"},
    {"<12.5 seconds> - <1m15s>", "12.5-75"},
    {"[[1, 2]] On second thoughts: [[3, 4]]", "3-4"},
    {R"([[9, 3], [-1, 1e1], {"start": "the beginning", "end": 5}])", "9-3 -1-10 ?"},
    {R"({"start": [1, 3], "end": [2, 4], "x": [1, 2, 3]})", ""},
    {"I cannot help with that.", ""},
    {R"({"cuts": [[1, 3]], "excluded": [[5, 6]], "time_range": "60-180"} I left out [20, 25].)",
     "1-3"},
    {R"([{"scene": "3 - 4", "start": 1, "end": 3, "shot": "1-2"}, {"time": "5-6"}])", "1-3 5-6"},
    {"[THINK]maybe [[20, 30]][/THINK] 0:01 - 0:03", "1-3"},
    {"<answer>[[1, 3]]</answer><reasoning>Not [[5, 6]].</reasoning>", "1-3"},
    {R"([{"start": 1, "end": 3, "why": "<think> of it"}])", "1-3"},
    {"1. 0:01 - 0:03 [shot #2]\n2. 5 - 8 the rabbit runs\n3. 0:10 - 0:12", "1-3 5-8 10-12"},
    {"The video runs from 0:00 to 0:40. Keep 0:05 - 0:10.", "5-10"},
    {"0:00 - 0:10\n**Video duration:** 0s - 40s", "0-10"},
    {"Open the video with 0:00 - 0:05, as the dog runs 0:00 - 0:02", "0-5 0-2"},
    {"The edited video runs from 0:05 to 0:09, then 0:20 to 0:25", "5-9 20-25"},
};

TEST(each_response_format_parses_to_the_expected_cuts) {
  for (const auto& [text, expected_cuts] : kResponseCases)
    EXPECT_EQ(std::pair{text, parse_and_format_cuts(text)}, std::pair{text, expected_cuts});
}

TEST(cuts_of_an_incomplete_response_exclude_possible_reasoning) {
  EXPECT_EQ(parse_and_format_cuts(R"( {"cuts": [{"start": 1, "end": 2})", false), "1-2");
  EXPECT_EQ(parse_and_format_cuts("```json\n[[1, 2]", false), "1-2");
  EXPECT_EQ(parse_and_format_cuts("hmm</think> Here: [[1, 2]", false), "1-2");
  EXPECT_EQ(parse_and_format_cuts("[[1, 2", false), "");
  EXPECT_EQ(parse_and_format_cuts("Perhaps [[1, 2]] ```[[3, 4]]``` <answer>5-6</answer>\n", false),
            "");
  EXPECT_EQ(parse_and_format_cuts("<think>[[1, 2]]\n", false), "");
}

TEST(fixups_and_rationales_are_recorded) {
  ResponseParser parser;
  parser.parse_chunk(
      R"(0:00:100 - 1 </think>[{"start": "0:02,500", "end": 3, "reason": "A \"b\" \u00e9"}, [4)");
  parser.finish_parsing();
  EXPECT_EQ(parser.get_cuts()[0].rationale, "A \"b\" \u00e9");
  EXPECT_EQ(parser.get_fixups(),
            ParseFixups{"a bracket is never closed, so only whole cuts were kept",
                        "a comma in a clock time was read as a decimal point"});
}

TEST(cuts_are_independent_of_chunking_and_append_only_within_a_revision) {
  test::Rng rng{1};
  for (int iteration = 0; iteration < 3000; ++iteration) {
    std::string text;
    for (int fragment_count = rng.generate_integer(1, 4); fragment_count > 0; --fragment_count) {
      const std::string response = rng.choose_element(kResponseCases).first;
      text += response.substr(
          rng.generate_bool(2) ? 0 : rng.generate_integer<std::size_t>(0, response.size()),
          rng.generate_integer<std::size_t>(1, 200));
    }
    ResponseParser parser;
    std::vector<ParsedCut> previous_cuts;
    for (std::string_view remainder = text; !remainder.empty();) {
      const int revision = parser.get_revision_number();
      const auto chunk_size =
          rng.generate_integer<std::size_t>(1, std::min<std::size_t>(remainder.size(), 5));
      parser.parse_chunk(remainder.substr(0, chunk_size));
      remainder.remove_prefix(chunk_size);
      if (parser.get_revision_number() == revision)
        EXPECT(parser.get_cuts().size() >= previous_cuts.size() &&
               std::ranges::equal(previous_cuts, parser.get_cuts().first(previous_cuts.size())));
      previous_cuts.assign(parser.get_cuts().begin(), parser.get_cuts().end());
    }
    parser.finish_parsing();
    EXPECT_EQ(format_cuts(parser.get_cuts()), parse_and_format_cuts(text));
    if (!to_lowercase(text).contains("think") && !text.contains("reasoning>"))
      EXPECT_EQ(parse_and_format_cuts("<think>" + text + "</think>[[4, 8]]"), "4-8");
  }
}

TEST(nesting_depth_and_cut_count_are_bounded) {
  EXPECT_EQ(
      parse_and_format_cuts(std::string(500'000, '[') + std::string(500'000, ']') + " [[1, 2]]"),
      "1-2");
  ResponseParser parser;
  for (int cut_index = 0; cut_index < 20'000; ++cut_index) parser.parse_chunk("[1, 2] ");
  EXPECT_EQ(parser.get_cuts().size(), CutCandidates::kMaxCuts);
}

}  // namespace
}  // namespace medit
