#include "medit/dataset/rate_inference.h"
#include <format>

#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

constexpr FrameRate kNtscFilmRate{24000, 1001};
constexpr FrameRate kNtscRate{30000, 1001};

/// Returns `timecode_count` distinct timecodes whose frame field is `frame_number`.
std::vector<Timecode> make_timecodes(int frame_number, int timecode_count = 1,
                                     bool is_drop_frame = false) {
  std::vector<Timecode> timecodes;
  for (int second = 1; second <= timecode_count; ++second)
    timecodes.push_back({0, second / 60, second % 60, frame_number, is_drop_frame});
  return timecodes;
}

std::string format_inferred_rate(const std::vector<Timecode>& timecodes,
                                 std::optional<FrameRate> source_rate) {
  return format_frame_rate(infer_rate(timecodes, source_rate).rate);
}

TEST(frame_number_above_the_source_rate_selects_the_lowest_valid_rate) {
  EXPECT_EQ(format_inferred_rate(make_timecodes(23), FrameRate{24}), "24");
  EXPECT_EQ(format_inferred_rate(make_timecodes(24), FrameRate{24}), "25");
  EXPECT_EQ(format_inferred_rate(make_timecodes(29), FrameRate{24}), "30");
  EXPECT_EQ(format_inferred_rate(make_timecodes(29), kNtscFilmRate), "30000/1001");
  EXPECT_EQ(format_inferred_rate(make_timecodes(49), kNtscRate), "50");
  EXPECT_EQ(format_inferred_rate(make_timecodes(59), FrameRate{2997, 100}), "60000/1001");
  EXPECT_EQ(format_inferred_rate(make_timecodes(59), FrameRate{25}), "60");
}

TEST(improbably_low_frame_numbers_select_a_lower_rate) {
  // (24/29)^48 is 1.13e-4, and (24/29)^49 is 0.94e-4.
  EXPECT_EQ(format_inferred_rate(make_timecodes(24, 48), kNtscRate), "30000/1001");
  EXPECT_EQ(format_inferred_rate(make_timecodes(24, 49), kNtscRate), "25");
  EXPECT_EQ(format_inferred_rate(make_timecodes(29, 13), FrameRate{60000, 1001}), "30000/1001");
  EXPECT_EQ(format_inferred_rate(make_timecodes(0, 99), FrameRate{60}), "60");
  EXPECT_EQ(format_inferred_rate(std::vector(99, make_timecodes(5)[0]), FrameRate{60}), "60");
  EXPECT_EQ(format_inferred_rate(make_timecodes(2, 99), FrameRate{15}), "15");
}

TEST(rate_without_a_source_is_an_integer_unless_drop_frame) {
  EXPECT_EQ(format_inferred_rate(make_timecodes(7), {}), "24");
  EXPECT_EQ(format_inferred_rate(make_timecodes(29), {}), "30");
  EXPECT_EQ(format_inferred_rate(make_timecodes(7, 1, true), {}), "30000/1001");
  EXPECT_EQ(format_inferred_rate(make_timecodes(7, 1, true), FrameRate{25}), "30000/1001");
  EXPECT(infer_rate(make_timecodes(7), {}).is_inferred_without_video());
}

TEST(timecode_that_is_invalid_at_every_rate_is_ignored) {
  std::vector<Timecode> timecodes = make_timecodes(20, 3);
  timecodes.push_back({0, 0, 9, 75});
  EXPECT_EQ(format_inferred_rate(timecodes, FrameRate{25}), "25");
  EXPECT_EQ(format_inferred_rate(timecodes, FrameRate{120}), "120");
}

TEST(many_timecodes_determine_the_rate_at_any_source_rate) {
  constexpr std::array kNominalRates{24, 25, 30, 50, 60};
  test::Rng rng{1};
  for (int iteration = 0; iteration < 200; ++iteration) {
    const int expected_rate = rng.choose_element(kNominalRates);
    std::vector<Timecode> timecodes = make_timecodes(0, 400);
    for (Timecode& timecode : timecodes)
      timecode.frames = rng.generate_integer(0, expected_rate - 1);
    EXPECT_EQ(format_inferred_rate(timecodes, FrameRate{rng.choose_element(kNominalRates)}),
              std::to_string(expected_rate));
  }
}

TEST(rate_precedence_is_override_then_declared_then_inferred) {
  std::string rows_jsonl;
  for (const auto& [annotator_index, declared_rate] :
       {std::pair{0, "null"}, {1, "50"}, {2, "50"}}) {
    rows_jsonl += std::format(R"({{"video_id": "a", "annotator_index": {}, "timecode_rate": {}, )"
                              R"("segments": [[0, "00:00:01:29"]]}})"
                              "\n",
                              annotator_index, declared_rate);
  }
  Dataset dataset = read_dataset(test::write_file("rows.jsonl", rows_jsonl));
  const RateOverrides overrides = read_rate_overrides(test::write_file(
      "rates.json", R"([{"video_id": "a", "annotator_index": 2, "timecode_rate": 59.94}])"));
  resolve_timecode_rates(dataset, overrides,
                         [](const std::string&) { return VideoInfo{.frame_rate = {24}}; });
  std::vector<std::string> formatted_rates;
  formatted_rates.reserve(dataset.rows.size());
  for (const Row& row : dataset.rows)
    formatted_rates.push_back(format_frame_rate(row.cut_list.timecode_rate.value_or(FrameRate{})));
  EXPECT_EQ(formatted_rates, std::vector<std::string>{"30", "50", "60000/1001"});
}

TEST(rate_override_errors_include_the_line_number) {
  const auto read_overrides_text = [](const char* text) {
    return read_rate_overrides(test::write_file("rates.csv", text));
  };
  EXPECT_EQ(
      format_frame_rate(read_overrides_text("video_id;timecode_rate\n-a;29,97\n").at({"-a", ""})),
      "30000/1001");
  EXPECT_ERROR(read_overrides_text("video_id,timecode_rate\na,fast\n"),
               "rates.csv: line 2: \"fast\" is not a frame rate");
  EXPECT_ERROR(read_overrides_text("video_id,timecode_rate\na,24\na,25\n"),
               "line 3: video \"a\" has conflicting timecode_rate values 24 and 25");
  EXPECT_ERROR(read_overrides_text("video_id,timecode_rate\na,29,97\n"),
               "line 2: row has 3 cells, expected at most 2");
  EXPECT_ERROR(read_overrides_text("a,24\n"), "a CSV header with the column video_id");
}

TEST(rates_inferred_without_the_video_are_not_saved) {
  const std::vector<Timecode> timecodes = make_timecodes(59, 20);
  EXPECT_EQ(serialize_rate_estimates({{{"a", "0"}, infer_rate(timecodes, std::nullopt)}}), "");
  EXPECT_CONTAINS(serialize_rate_estimates({{{"a", "0"}, infer_rate(timecodes, FrameRate{30})}}),
                  R"("timecode_rate": "60")");
}

TEST(syntax_error_in_a_rates_file_names_its_line_and_column) {
  test::write_file("rates.jsonl",
                   "{\"video_id\": \"a\", \"timecode_rate\": 25}\n{\"video_id\" \"b\"}\n");
  EXPECT_ERROR(read_rate_overrides("rates.jsonl"), "rates.jsonl: line 2");
  EXPECT_ERROR(read_rate_overrides("rates.jsonl"), "(column ");
}

}  // namespace
}  // namespace medit
