#include <filesystem>
#include <format>

#include "medit/dataset/dataset.h"
#include "medit/util/records/record_reader.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

const std::string kRowJson =
    R"({"video_id": "a", "message": "M", "annotator_index": 1, "segments": [[1, 2]]})";

Dataset read_dataset_text(const std::string& text) {
  return read_dataset(test::write_file("rows.jsonl", text));
}

TEST(rows_are_independent_of_the_file_layout) {
  const std::string multiline_row_json = Json::parse(kRowJson).serialize(3);
  for (const char* layout_format : {"{0}\n{0}", "\xEF\xBB\xBF\r\n{0}\r\n\r\n{0}\r\n", "{0},\r{0}",
                                    "# A title\n{0}\n\xEF\xBB\xBF{0}", "[{0},\n{0}]", "{1}\n{1}"}) {
    const Dataset dataset = read_dataset_text(
        std::vformat(layout_format, std::make_format_args(kRowJson, multiline_row_json)));
    EXPECT_EQ(dataset.rows.size(), 2);
    for (const Row& row : dataset.rows) {
      EXPECT_EQ(row.error_message, "");
      EXPECT_EQ(row.columns.serialize(), kRowJson);
      EXPECT_EQ(row.video_id + row.message + row.annotator, "aM1");
    }
  }
}

TEST(invalid_utf8_fails_only_its_own_row) {
  const Dataset dataset = read_dataset_text(kRowJson + "\n{\"message\": \"caf\xE9\"}\n" + kRowJson);
  EXPECT_CONTAINS(dataset.rows[1].error_message, "line 2: not UTF-8");
  EXPECT_EQ(dataset.rows[2].error_message, "");
}

TEST(id_columns_accept_numbers_and_strings) {
  const Dataset dataset = read_dataset_text(
      R"({"Video_ID": 123456789012345678, "annotator_index": 2.0, "segments": []})");
  EXPECT_EQ(dataset.rows[0].video_id, "123456789012345678");
  EXPECT_EQ(dataset.rows[0].annotator, "2");
}

TEST(nan_is_parsed_as_null) {
  EXPECT_EQ(read_dataset_text(R"({"a": NaN, "b": "NaN", "c": [NaN], "segments": []})")
                .rows[0]
                .columns.serialize(),
            R"({"a": null, "b": "NaN", "c": [null], "segments": []})");
}

TEST(message_key_ignores_case_whitespace_and_quotes) {
  EXPECT_EQ(make_message_key("The  CAFE\u0301\u2019s\u00a0end."),
            make_message_key("the caf\u00e9's end"));
  EXPECT(make_message_key("Go!") != make_message_key("Go?"));
}

TEST(segments_accept_an_object_of_arrays) {
  const Row row = read_dataset_text(
                      R"({"segments": {"start": [1, 3], "end": [2, 4], "rationale": ["x", "y"]}})")
                      .rows[0];
  EXPECT_EQ(resolve_cuts(row.cut_list, {}).ranges, std::vector<TimeRange>{{1s, 2s}, {3s, 4s}});
  EXPECT_EQ(row.cut_list.cuts[1].rationale, "y");
  EXPECT_CONTAINS(
      read_dataset_text(R"({"segments": {"start": [1, 3], "end": [2]}})").rows[0].error_message,
      "1 values for 2 cuts");
}

TEST(video_id_defaults_to_the_file_stem) {
  std::filesystem::create_directories("cut_lists/nested");
  test::write_file("cut_lists/-b.json", "[[1, 2]]");
  test::write_file("cut_lists/invalid.json", "[[1,");
  test::write_file("cut_lists/nested/c.CSV", "start,end\n1,2\n");
  test::write_file("cut_lists/._c.json", "invalid");
  test::write_file("cut_lists/README.md", "invalid");
  const Dataset dataset = read_dataset("cut_lists");
  EXPECT_EQ(dataset.rows.size(), 3);
  EXPECT_EQ(dataset.rows[0].video_id + dataset.rows[2].video_id, "-bc");
  EXPECT_CONTAINS(dataset.rows[1].error_message, "cut_lists/invalid.json: line 1");
  EXPECT_EQ(dataset.rows[2].cut_list.cuts.size(), 1);
}

TEST(empty_truncated_and_oversized_files_are_rejected) {
  EXPECT_ERROR(read_dataset_text("\n\n"), "rows.jsonl: the data set has no rows");
  EXPECT_ERROR(read_dataset_text("[]"), "the data set has no rows");
  EXPECT_ERROR(read_dataset_text("[\n" + kRowJson + ",\n" + kRowJson + "\n"), "rows.jsonl: line 3");
  std::string oversized_text;
  for (std::size_t row_index = 0; row_index <= kMaxRecordCount; ++row_index)
    oversized_text += "{}\n";
  EXPECT_ERROR(read_dataset_text(oversized_text), "exceeds the limit of 200000 rows");
}

TEST(corrupt_line_does_not_affect_other_rows) {
  test::Rng rng{1};
  for (int iteration = 0; iteration < 300; ++iteration) {
    std::vector<std::string> lines(4, kRowJson);
    const auto corrupt_line_index = rng.generate_integer<std::size_t>(0, 3);
    std::string& line = lines[corrupt_line_index];
    line[rng.generate_integer<std::size_t>(1, line.size() - 1)] =
        rng.choose_element(std::string_view{"{}[]\",:x9"});
    line.resize(rng.generate_integer<std::size_t>(2, line.size()));
    const Dataset dataset = read_dataset_text(test::join_strings(lines, "\n"));
    EXPECT_EQ(dataset.rows.size(), 4);
    for (const Row& row : dataset.rows)
      EXPECT(row.index == corrupt_line_index || row.columns.serialize() == kRowJson);
  }
}

TEST(row_limit_applies_to_the_total_of_a_directory) {
  std::filesystem::create_directory("rows");
  std::string rows_text;
  for (std::size_t i = 0; i <= kMaxRecordCount / 2; ++i) rows_text += "{}\n";
  test::write_file("rows/a.jsonl", rows_text);
  test::write_file("rows/b.jsonl", rows_text);
  EXPECT_ERROR(read_dataset("rows"), "limit of 200000 rows");
}

}  // namespace
}  // namespace medit
