#include <format>

#include "medit/timeline/time_spec.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

constexpr FrameRate kNtscRate{30000, 1001};

Time parse_and_resolve_time(std::string_view text, FrameRate rate = {25}) {
  return resolve_time(parse_time(text), rate);
}

TEST(time_formats_parse_to_same_value) {
  for (const char* text : {"62.6", " 62.6 ", "62,6", "62.6s", "62.6 S", "1:02.6", "01:02.600",
                           "01:02,600", "0:01:02.6", "00:01:02:15"}) {
    EXPECT_EQ(parse_and_resolve_time(text), 62'600ms);
  }
  EXPECT_EQ(parse_and_resolve_time(".5"), 500ms);
  EXPECT_EQ(parse_and_resolve_time("90:00"), 90min);
}

TEST(invalid_time_error_quotes_input) {
  for (const char* text : {"", "invalid", "1:60", "1:60:00", "1:2:3:4:5", "1..2", "1e", "1;2",
                           "::", "0x10", "00:00:01:02.5"}) {
    EXPECT_ERROR(parse_time(text), std::format("\"{}\" is not a time", text));
  }
}

TEST(ambiguous_comma_is_rejected) {
  EXPECT_ERROR(parse_time("1,234"), "a thousands or a decimal separator");
  EXPECT_EQ(parse_and_resolve_time("0,234"), 234ms);
}

TEST(timecode_counts_frames_at_nominal_rate) {
  EXPECT_EQ(parse_and_resolve_time("00:10:00:00", kNtscRate), 600'600ms);
}

TEST(out_of_range_frame_field_is_rejected) {
  EXPECT_ERROR(parse_and_resolve_time("00:00:01:29"), "frame 29 is out of range at 25 fps");
}

TEST(drop_frame_timecodes_map_to_consecutive_frames) {
  std::int64_t frame_index = 0;
  for (int second_index = 0; second_index < 21 * 60; ++second_index) {
    for (int frame_field = 0; frame_field < 30; ++frame_field) {
      const Timecode timecode{0, second_index / 60, second_index % 60, frame_field, true};
      if (second_index % 60 == 0 && second_index % 600 != 0 && frame_field < 2) {
        EXPECT_ERROR(resolve_time(timecode, kNtscRate), "the frame number is dropped");
      } else {
        EXPECT(to_timecode(frame_index, kNtscRate, true) == timecode);
        EXPECT_EQ(parse_and_resolve_time(format_timecode(timecode), kNtscRate),
                  kNtscRate.convert_frames_to_time(frame_index++));
      }
    }
  }
  EXPECT_ERROR(parse_and_resolve_time("00:00:01;00"), "requires 29.97 or 59.94 fps");
}

TEST(rounded_ntsc_rates_parse_to_exact_fractions) {
  EXPECT_EQ(format_frame_rate(parse_frame_rate("29.97")), "30000/1001");
  EXPECT_EQ(format_frame_rate(parse_frame_rate("23.976")), "24000/1001");
  EXPECT_EQ(format_frame_rate(parse_frame_rate("23.98")), "24000/1001");
  EXPECT_EQ(format_frame_rate(parse_frame_rate("12.5")), "25/2");
  EXPECT_EQ(format_frame_rate(parse_frame_rate("50 / 2")), "25");
  for (const char* text : {"0", "25/0", "-25", "invalid", "1e9", "2000000000/1"}) {
    EXPECT_ERROR(parse_frame_rate(text), "is not a frame rate");
  }
}

TEST(formatted_times_round_trip) {
  test::Rng rng{2};
  for (int iteration_index = 0; iteration_index < 5000; ++iteration_index) {
    const Time time = rng.generate_integer(0, 40'000'000) * 1ms;
    EXPECT_EQ(parse_and_resolve_time(format_time(time)), time);
  }
}

TEST(random_text_throws_or_parses_to_bounded_time) {
  test::Rng rng{3};
  int success_count = 0;
  for (int iteration_index = 0; iteration_index < 20'000; ++iteration_index) {
    std::string text(rng.generate_integer(1, 14), ' ');
    for (char& character : text)
      character = rng.choose_element(std::string_view{"0000123459999::;.,-s "});
    const auto check_bounds = [&] {
      EXPECT(std::chrono::abs(parse_and_resolve_time(text, kNtscRate)) <= 2 * kMaxTime);
    };
    success_count += test::get_error_message(check_bounds) == "no error" ? 1 : 0;
  }
  EXPECT(success_count > 1000);
}

}  // namespace
}  // namespace medit
