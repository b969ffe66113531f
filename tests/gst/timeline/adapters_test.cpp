#include <filesystem>
#include <format>

#include "medit/timeline/conversion.h"
#include "medit/timeline/time_resolver.h"
#include "medit/util/records/record_reader.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

using Ranges = std::vector<TimeRange>;

/// Returns a provider for a one-minute video at 25 fps whose timecode starts at `start_timecode`.
TimeResolver::VideoInfoProvider make_video_info_provider(Time start_timecode) {
  return [start_timecode](const Cut&) {
    return VideoInfo{{25}, {start_timecode, false, start_timecode > 0s}, [] { return 1min; }};
  };
}

Ranges resolve_ranges(const CutList& cut_list, Time start_timecode = 0s) {
  TimeResolver resolver{cut_list, make_video_info_provider(start_timecode)};
  Ranges ranges;
  for (const Cut& cut : cut_list.cuts) ranges.push_back(resolver.resolve_range(cut));
  return ranges;
}

std::string convert_to_text(const CutList& cut_list, const std::string& path) {
  return convert_cut_list(cut_list, path, "", [](const Cut&) { return std::nullopt; }).text;
}

const Ranges kExpectedRanges{{12'520ms, 20s}, {1s, 2s}};

TEST(csv_dialects_parse_to_same_ranges) {
  for (const char* text : {
           "start,end\n12.52,20\n1,2\n",
           "12.52,20,A label\n1,2,\n",
           "Start;End;Name\r\n12,52;20;x\r\n\r\n;;\r\n1;2\r\n",
           "12,52;20\n1;2\n",
           "sep=;\nEND;START\n20;12,52\n2;1",
           "Edit title, revision 2\n\nShot\tStart time (s)\tEnd time (s)\n1\t12.52\t20\n2\t1\t2\n",
           "Exported on\n2026,10\nIn,Out\n0:12.52,0:20\r0:01,0:02",
           "\"start\", \"end\"\n\"12,52\", \"20\"\n# a comment\n1,2\n",
           "start,duration\n12.52,7.48\n1,1\n",
           "Record In,Record Out,Source In,Source Out\n0,0,00:00:12:13,00:00:20:00\n0,0,1,2\n",
       }) {
    EXPECT_EQ(resolve_ranges(parse_cut_list(text, "edit.csv")), kExpectedRanges);
  }
}

TEST(losslesscut_csv_allows_empty_start_or_end) {
  EXPECT_EQ(resolve_ranges(parse_cut_list(",5,Opening\n50,,Ending\n", "edit.csv")),
            Ranges{{0s, 5s}, {50s, kMaxTime}});
}

TEST(csv_does_not_split_drop_frame_timecodes_at_semicolons) {
  const CutList cut_list = parse_cut_list("00:00:01;02,00:00:03;04\n", "edit.csv");
  EXPECT_EQ(format_timecode(std::get<Timecode>(cut_list.cuts.at(0).end)), "00:00:03;04");
}

TEST(csv_cell_may_end_in_another_separator) {
  EXPECT_EQ(parse_cut_list("start,end,rationale\n1,2,\"text;\"\n", "edit.csv").cuts.at(0).rationale,
            "text;");
  EXPECT_EQ(parse_cut_list("start;end;rationale\n1;2;\"text,\"\n", "edit.csv").cuts.at(0).rationale,
            "text,");
  EXPECT_EQ(parse_csv_records("video_id;note\na;\"text,\"\n", "edit.csv", "video_id").size(), 1);
}

TEST(malformed_csv_error_includes_line_number) {
  const auto parse_csv = [](const char* text) { return parse_cut_list(text, "edit.csv"); };
  EXPECT_ERROR(parse_csv("start,end\n12,5,20,5\n"),
               "edit.csv: line 2: row has 4 cells, expected at most 2");
  EXPECT_ERROR(parse_csv("12,5,20,5\n"), "line 1: row has 4 cells");
  EXPECT_ERROR(parse_csv("start,end\n1,2\n3,\n"), "line 3: end time is missing");
  EXPECT_ERROR(parse_csv("1o,2\n3,4\n"), "line 1: \"1o\" is not a time");
  EXPECT_ERROR(parse_csv("start,begin,end\n1,2,3\n"), "map to the same field");
  EXPECT_ERROR(parse_csv("start frame,end frame\n10,20\n"), "has an unsupported unit");
  EXPECT_ERROR(parse_csv("start,end,note\n1,2,\"open\n"), "line 2: unterminated quoted cell");
  EXPECT_ERROR(parse_csv("a,b\nc,d\n"), "expected a CSV header");
}

TEST(csv_output_escapes_formulas) {
  const CutList cut_list =
      parse_cut_list(R"([{"start": 1, "end": 2, "rationale": "=1+1;@x"}])", "edit.json");
  EXPECT_EQ(convert_to_text(cut_list, "edit.csv"),
            "start,end,rationale\n1.000000,2.000000,\"'=1+1;'@x\"\n");
}

TEST(edl_dialects_parse_to_same_ranges) {
  for (const char* text : {
           "TITLE: x\nFCM: NON-DROP FRAME\n\n001  AX  V  C  00:00:12:13 00:00:20:00 01:00:00:00 "
           "01:00:07:12\n002  AX  V  C  00:00:01:00 00:00:02:00 01:00:07:12 01:00:08:12\n",
           "A note\r\n1 tape aa/v c 00:00:12:13 00:00:20:00 00:00:00:00 00:00:07:12 \r\n* "
           "x\r\n\r\n2\ttape\tb\tc\t00:00:01:00\t00:00:02:00\t00:00:07:12\t00:00:08:12",
           "002 AX V C 00:00:01:00 00:00:02:00 00:00:07:12 00:00:08:12\n001 AX V C 00:00:12:13 "
           "00:00:20:00 00:00:00:00 00:00:07:12\n003 AX AA C 00:00:12:13 00:00:20:00 00:00:00:00 "
           "00:00:07:12\n",
       }) {
    EXPECT_EQ(resolve_ranges(parse_cut_list(text, "edit.edl")), kExpectedRanges);
    EXPECT_EQ(resolve_ranges(parse_cut_list(text, "/dev/stdin")), kExpectedRanges);
  }
  EXPECT_ERROR(parse_cut_list("TITLE: x\n001 AX V C 00:00:12:13 00:00:20:00\n", "edit.edl"),
               "edit.edl: line 2: malformed event");
}

TEST(unsupported_features_are_errors_unless_flattened) {
  const char* text =
      "001 AX V C     00:00:01:00 00:00:02:00 00:00:00:00 00:00:01:00\n"
      "002 AX V C     00:00:02:00 00:00:02:00 00:00:01:00 00:00:01:00\n"
      "002 AX V D 010 00:00:05:00 00:00:06:00 00:00:01:00 00:00:02:00\n"
      "003 AX V C     00:00:08:00 00:00:10:00 00:00:03:00 00:00:04:00\n"
      "M2  AX 050.0   00:00:08:00\n"
      "004 AX A C     00:00:30:00 00:00:31:00 00:00:03:00 00:00:04:00\n";
  EXPECT_ERROR(
      parse_cut_list(text, "edit.edl"),
      "(line 3: a dissolve; line 4: a gap; line 4: a speed change to 50 fps; "
      "line 6: audio that is edited separately from the video); enable the flatten option");
  const CutList flattened_cut_list = parse_cut_list(text, "edit.edl", {.flatten = true});
  EXPECT_EQ(resolve_ranges(flattened_cut_list), Ranges{{1s, 2s}, {5s, 6s}, {8s, 10s}});
  EXPECT_EQ(flattened_cut_list.warnings.at(0),
            "edit.edl: line 3: a dissolve is unsupported; ignored");
}

TEST(edl_frame_count_mode_can_change_between_events) {
  const CutList cut_list = parse_cut_list(
      "FCM: DROP FRAME\n001 A V C 00:10:00:00 00:10:01:00 00:00:00:00 00:00:01:00\nFCM: NON-DROP "
      "FRAME\n002 A V C 00:10:00:00 00:10:01:00 00:00:01:00 00:00:02:00\n",
      "edit.edl", {.timecode_rate = "29.97"});
  EXPECT_EQ(resolve_ranges(cut_list)[0].start, 599'999'400us);
  EXPECT_EQ(resolve_ranges(cut_list)[1].start, 600'600ms);
}

TEST(timecodes_are_relative_to_embedded_or_overridden_start_timecode) {
  const char* edl_text = "001 AX V C 01:00:01:00 01:00:02:00 00:00:00:00 00:00:01:00\n";
  EXPECT_EQ(resolve_ranges(parse_cut_list(edl_text, "edit.edl"), 1h), Ranges{{1s, 2s}});
  EXPECT_EQ(
      resolve_ranges(parse_cut_list(edl_text, "edit.edl", {.start_timecode = "00:59:59:00"}), 1h),
      Ranges{{2s, 3s}});
  const std::string json_text =
      convert_to_text(parse_cut_list(edl_text, "edit.edl", {.timecode_rate = "25"}), "edit.json");
  EXPECT_EQ(resolve_ranges(parse_cut_list(json_text, "edit.json"), 1h - 10s), Ranges{{11s, 12s}});
}

TEST(json_times_are_zero_based_unless_past_source_end) {
  EXPECT_EQ(resolve_ranges(parse_cut_list("[[20, 21]]", "edit.json"), 10s), Ranges{{20s, 21s}});
  EXPECT_EQ(resolve_ranges(parse_cut_list(R"([["01:00:01:00", "01:00:02:00"]])", "edit.json"), 1h),
            Ranges{{1s, 2s}});
}

TEST(source_is_local_path_relative_to_cut_list) {
  const auto parse_cut_with_source = [](std::string_view source_path) {
    return parse_cut_list(std::format(R"([{{"start": 1, "end": 2, "source": "{}"}}])", source_path),
                          "lists/edit.json");
  };
  EXPECT_EQ(parse_cut_with_source("second.mp4").cuts[0].source_path, "lists/second.mp4");
  EXPECT_CONTAINS(convert_to_text(parse_cut_with_source("second.mp4"), "other/edit.json"),
                  R"("source": "../lists/second.mp4")");
  EXPECT_ERROR(parse_cut_with_source("https://example.org/second.mp4"),
               "cut 1: source \"https://example.org/second.mp4\" is a URL");
}

TEST(missing_timeline_source_is_resolved_by_file_name) {
  test::write_file("second.mov", "");
  const CutList cut_list = parse_cut_list(
      "001 AX V C 00:00:01:00 00:00:02:00 00:00:00:00 00:00:01:00\n* SOURCE FILE: "
      "C:\\Edit\\first.mov\n"
      "002 AX V C 00:00:01:00 00:00:02:00 00:00:01:00 00:00:02:00\n* FROM CLIP: "
      "file:///Volumes/My%20Disk/second.mov\n",
      "edit.edl");
  EXPECT_EQ(resolve_source_path(cut_list, cut_list.cuts[0], "videos/first.mov"),
            "videos/first.mov");
  EXPECT_EQ(resolve_source_path(cut_list, cut_list.cuts[1], "videos/first.mov"), "second.mov");
}

TEST(json_output_preserves_unknown_keys_and_invalid_predicted_cuts) {
  const CutList cut_list = parse_cut_list(R"({"model": "m", "segments": [["invalid", 2], [4, 3],)"
                                          R"( {"start": 0.1, "end": 2, "score": 7}]})",
                                          "edit.json");
  EXPECT_EQ(convert_to_text(cut_list, "output.json"), R"({
  "format_version": 1,
  "model": "m",
  "segments": [
    ["invalid", 2],
    {"start": 4.0, "end": 3.0},
    {"start": 0.1, "end": 2.0, "score": 7}
  ]
}
)");
}

TEST(ranges_rationales_and_sources_round_trip_in_every_format) {
  constexpr FrameRate kNtscRate{30000, 1001};
  test::Rng rng{14};
  CutList cut_list{.path = "edit.json", .timecode_rate = kNtscRate};
  for (int cut_number = 1; cut_number <= 300; ++cut_number) {
    const int start_frame_index = rng.generate_integer(0, 200'000);
    std::string rationale;
    for (int remaining_fragment_count = rng.generate_integer(0, 4); remaining_fragment_count > 0;
         --remaining_fragment_count) {
      rationale += rng.choose_element(std::array{"=A1", "a, b", "\"", "'-", "兎", ";+",
                                                 "x\n001 AX V C", "FROM CLIP NAME: z.mov", "\\"});
    }
    cut_list.cuts.push_back(
        {cut_number, kNtscRate.convert_frames_to_time(start_frame_index),
         kNtscRate.convert_frames_to_time(start_frame_index + rng.generate_integer(1, 900)),
         rationale,
         rng.choose_element(std::array{"", "second.mp4", "source directory/third video.mov"})});
  }
  for (const char* path : {"output.json", "output.otio", "output.edl", "output.csv"}) {
    const CutList parsed_cut_list =
        parse_cut_list(convert_to_text(cut_list, path), path, {.timecode_rate = "29.97"});
    const Ranges ranges = resolve_ranges(parsed_cut_list);
    EXPECT_EQ(parsed_cut_list.cuts.size(), cut_list.cuts.size());
    for (std::size_t cut_index = 0; cut_index < ranges.size(); ++cut_index) {
      EXPECT(std::chrono::abs(ranges[cut_index].start -
                              std::get<Time>(cut_list.cuts[cut_index].start)) < 1us);
      EXPECT(std::chrono::abs(ranges[cut_index].end -
                              std::get<Time>(cut_list.cuts[cut_index].end)) < 1us);
      EXPECT_EQ(parsed_cut_list.cuts[cut_index].rationale, cut_list.cuts[cut_index].rationale);
      EXPECT_EQ(parsed_cut_list.cuts[cut_index].source_path, cut_list.cuts[cut_index].source_path);
    }
  }
}

TEST(mutated_cut_list_converts_or_throws_error) {
  test::Rng rng{15};
  const CutList cut_list =
      parse_cut_list(R"({"timecode_rate": 25, "segments": [[1, 2],)"
                     R"( {"start": 3, "end": 4, "rationale": "Rationale text"}]})",
                     "edit.json");
  int success_count = 0;
  for (const char* path : {"output.otio", "output.edl", "output.csv"}) {
    for (int iteration_index = 0; iteration_index < 1000; ++iteration_index) {
      std::string text = convert_to_text(cut_list, path);
      text[rng.generate_integer<std::size_t>(0, text.size() - 1)] =
          rng.choose_element(std::string_view{"09-:;,.\" \n[{e"});
      const auto convert_mutated_text = [&] {
        EXPECT(
            !convert_to_text(parse_cut_list(text, path, {.timecode_rate = "25", .flatten = true}),
                             "output.edl")
                 .empty());
      };
      success_count += test::get_error_message(convert_mutated_text) == "no error" ? 1 : 0;
    }
  }
  EXPECT(success_count > 500);
}

TEST(csv_rejects_spreadsheet_error_values_and_parses_exponents) {
  EXPECT_ERROR(parse_cut_list("start,end\n#REF!,2\n3,4\n", "edit.csv"),
               "line 2: \"#REF!\" is not a time");
  const CutList cut_list =
      parse_cut_list("```\nstart;end\n# A note\n1,5E+00;2.5e1\n```\n", "edit.csv");
  EXPECT_EQ(resolve_cuts(cut_list, {}).ranges, std::vector<TimeRange>{{1500ms, 25s}});
}

}  // namespace
}  // namespace medit
