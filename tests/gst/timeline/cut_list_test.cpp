#include "medit/timeline/cut_list.h"
#include "medit/util/error.h"
#include "support/check.h"

namespace medit {
namespace {

CutList load_cut_list(std::string_view text) {
  return parse_cut_list(read_cut_list_text(test::write_file("edit.json", text)), "edit.json");
}

std::vector<TimeRange> resolve_ranges(const CutList& cut_list) {
  const FrameRate rate = cut_list.timecode_rate.value_or(FrameRate{25});
  std::vector<TimeRange> ranges;
  ranges.reserve(cut_list.cuts.size());
  for (const Cut& cut : cut_list.cuts)
    ranges.push_back({resolve_time(cut.start, rate), resolve_time(cut.end, rate)});
  return ranges;
}

std::optional<ErrorCode> get_error_code(const std::function<void()>& operation) {
  try {
    operation();
  } catch (const Error& error) {
    return error.code;
  }
  return std::nullopt;
}

TEST(json_variants_parse_to_same_ranges) {
  for (const char* text : {
           R"([[12.5, 20], [1, 2]])",
           R"([{"start": "0:12.5", "end": "20"}, ["00:00:01:00", 2]])",
           R"({"video_id": "v", "other": {"start": 1}, "segments": [[12.5, 20], [1, 2]]})",
           R"({"timecode_rate": 30, "segments": [["00:00:12:15", 20], [1, 2]]})",
           R"({"format_version": 1, "Segments": [{"START": 12.5, "End": 20}, [], null, [1, 2]]})",
           R"([{"segments": [[12.5, 20], [1, 2]]}])",
           "```json\n# hash comment\n[[12.5, 20], // line comment\n [1, 2,],]\n```\n",
           "\xEF\xBB\xBF[\r\n[12.5, 20],\r\n\r\n[1, 2]\r\n]\r\n",
       }) {
    EXPECT_EQ(resolve_ranges(load_cut_list(text)),
              std::vector<TimeRange>{{12'500ms, 20s}, {1s, 2s}});
  }
}

TEST(rationale_is_preserved) {
  EXPECT_EQ(
      load_cut_list(R"([{"start": 1, "end": 2, "rationale": "Rationale text"}])").cuts[0].rationale,
      "Rationale text");
}

TEST(error_includes_path_cut_number_and_cause) {
  EXPECT_ERROR(load_cut_list("[[1, 2], [3]]"),
               "edit.json: cut 2: expected two times, start and end, not 1");
  EXPECT_ERROR(load_cut_list(R"([[1, 2], [], {"start": 3}])"),
               "edit.json: cut 3: \"end\" is missing");
  EXPECT_ERROR(load_cut_list("[[true, 2]]"), "edit.json: cut 1: expected a time, not a boolean");
  EXPECT_ERROR(load_cut_list(R"({"cuts": []})"), "edit.json: \"segments\" is missing");
  EXPECT_ERROR(load_cut_list(R"({"format_version": 2, "segments": []})"),
               "unsupported \"format_version\" 2; expected 1");
  EXPECT_ERROR(load_cut_list(R"([{"segments": []}, {"segments": []}])"), "a data set of 2 edits");
  EXPECT_ERROR(load_cut_list("[\n\"\xE9\"]"), "edit.json: line 2: not UTF-8");
  EXPECT_ERROR(read_cut_list_text("missing.json"), "missing.json: cannot be read: No such file");
  EXPECT_ERROR(read_cut_list_text("."), ".: cannot be read: Is a directory");
}

TEST(malformed_text_is_reported_as_invalid_cut_list) {
  for (const char* text : {"[[1, 2]", "[\"\xE9\"]", R"({"segments": 1})", "start,end\n1,\"2"}) {
    const std::string path = test::write_file("edit", text);
    EXPECT(get_error_code([&] { std::ignore = parse_cut_list(read_cut_list_text(path), path); }) ==
           ErrorCode::invalid_cut_list);
  }
}

TEST(malformed_option_is_reported_as_invalid_argument) {
  for (const CutListOptions& options :
       {CutListOptions{.timecode_rate = "invalid"}, CutListOptions{.start_timecode = "invalid"}}) {
    EXPECT(get_error_code([&] {
             std::ignore = parse_cut_list("[[1, 2]]", "edit.json", options);
           }) == ErrorCode::invalid_argument);
  }
}

TEST(prediction_skips_unparsable_cuts) {
  const CutList cut_list = load_cut_list(R"({"model": "m", "segments": [["invalid", 2], [3, 4]]})");
  EXPECT_EQ(resolve_ranges(cut_list), std::vector<TimeRange>{{3s, 4s}});
  EXPECT_EQ(cut_list.cuts[0].number, 2);
  EXPECT_CONTAINS(cut_list.warnings.at(0), "edit.json: cut 1: \"invalid\" is not a time");
}

TEST(cut_count_and_file_size_are_limited) {
  std::string text = "[";
  for (std::size_t cut_index = 0; cut_index < CutList::kMaxCutCount; ++cut_index) text += "[1,2],";
  EXPECT_ERROR(load_cut_list(text + "[1,2]]"), "cut count 100001 exceeds the limit");
  EXPECT_ERROR(read_cut_list_text("/dev/zero"), "exceeds the limit of 16 MiB");
}

}  // namespace
}  // namespace medit
