#include "medit/util/json/json.h"

#include <atomic>
#include <limits>
#include <thread>

#include "medit/util/error.h"
#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

using namespace std::string_literals;

std::string reserialize_json(std::string_view text) { return Json::parse(text).serialize(); }

TEST(accessors_reject_other_types) {
  const Json object = Json::parse(R"({"string": "12.5", "number": 12.5, "flag": true})");
  EXPECT_ERROR(object.at("string").get_number(), "expected a number, not a string");
  EXPECT_ERROR(object.at("number").get_string(), "expected a string, not a number");
  EXPECT_ERROR(object.at("number").get_boolean(), "expected a boolean, not a number");
  EXPECT_ERROR(object.get_identifier("flag"),
               "\"flag\": expected a string or a number, not a boolean");
  EXPECT_ERROR(object.at("other"), "\"other\" is missing");
  EXPECT_ERROR(object.get_elements(), "expected an array, not an object");
  EXPECT_ERROR(Json::make_null().get_members(), "expected an object, not null");
}

TEST(json_errors_have_the_code_invalid_data) {
  EXPECT_ERROR_CODE(Json::parse("[1,"), ErrorCode::invalid_data);
  EXPECT_ERROR_CODE(Json::make_null().get_string(), ErrorCode::invalid_data);
}

TEST(parse_requires_exactly_one_array_or_object) {
  for (const char* text : {"", " \n", "/* [1] */"})
    EXPECT_ERROR(Json::parse(text), "the text is empty");
  for (const char* text : {"[1]\n[2]", "{}\n{}", "[1]\n;"})
    EXPECT_ERROR(Json::parse(text), "line 2: not valid JSON: expected the end of the text");
  for (const char* text : {"12", "null", "\"a\"", "var x = [1];"})
    EXPECT_ERROR(Json::parse(text), R"(not valid JSON: expected "[" or "{")");
}

TEST(parse_rejects_syntax_errors) {
  for (const char* text :
       {"[nul]", "[tru]", "[TRUE]", "[1}", "[[]}", R"({"a" 1})", R"({"a": })", R"({"a": 1 "b": 2})",
        R"({"a",})", "{1: 2}", "[,]", "[1,,]", "[1/**/2]", "[1 / comment\n]", "[\"a]"})
    EXPECT_ERROR(Json::parse(text), "line 1: not valid JSON");
  for (const char* number_text :
       {"1.2.3", "0x10", "0b1", "$ff", "+1", "- 1", "-", ".", "1e", "1e+"})
    EXPECT_ERROR(Json::parse("["s + number_text + "]"), "line 1: not valid JSON: expected a value");
  for (const char* escape_sequence :
       {R"(\videos)", R"(\101)", R"(\')", R"(\u12)", R"(\u+123)", "\\\n"})
    EXPECT_ERROR(Json::parse("[\""s + escape_sequence + "\"]"), "invalid escape sequence");
}

TEST(parse_rejects_invalid_utf8_and_nul_bytes) {
  for (const std::string& text : {"[\n\"\xFF\"]"s, "{\n\"\\n\xFF\": 1}"s, "[1]\n# \xFF"s,
                                  "[\n\"\xED\xA0\x80\"]"s, "[\n\"a\0b\"]"s, "[1]\n\0[2]"s}) {
    EXPECT_ERROR(Json::parse(text), "line 2: ");
    EXPECT_ERROR(Json::parse(text), "UTF-8");
  }
  EXPECT_EQ(reserialize_json("[1]"), "[1]");  // The thread's JsonParser is usable after an error.
}

TEST(syntax_error_has_the_line_and_column_of_the_input) {
  EXPECT_ERROR(Json::parse("[\n[1, 2],\n[3 4]\n]"),
               R"(line 3: not valid JSON: expected "," or "]", not "4" (column 4))");
  EXPECT_ERROR(Json::parse("[\n[1, 2],\n,]"),
               R"(line 3: not valid JSON: expected a value, not "," (column 1))");
  EXPECT_ERROR(Json::parse("['a\nb', /*\n*/ .5, \"兎\", four]"),
               R"(line 3: not valid JSON: expected a value, not "four" (column 13))");
  EXPECT_ERROR(
      Json::parse("[\n[1, 2],\n[3, 4]\n"),
      R"(line 3: not valid JSON: expected "," or "]", not the end of the text (column 7))");
}

TEST(parse_rejects_leading_zeros_and_double_overflow) {
  for (const char* text : {"[010]", "[-01]", "[08]", "[00.5]"})
    EXPECT_ERROR(Json::parse(text), "has a leading zero");
  for (const std::string& number_text : {"1e999"s, "-1.8e308"s, std::string(310, '9') + ".0"})
    EXPECT_ERROR(Json::parse("[" + number_text + "]"), "is too large for a double");
  EXPECT_EQ(reserialize_json("[1.7976931348623157e308, 5e-324, 1e-999, 0e999]"),
            "[1.7976931348623157e+308, 5e-324, 0.0, 0.0]");
}

TEST(long_fractions_are_rounded_correctly) {
  EXPECT_EQ(reserialize_json("[0.5107486374105107939368161, 0.1000000000000000055511151231257827]"),
            "[0.5107486374105108, 0.1]");
}

TEST(int64_values_are_exact) {
  const std::string text = "[9223372036854775807, -9223372036854775808, 9007199254740993]";
  EXPECT_EQ(reserialize_json(text), text);
}

TEST(integers_beyond_int64_become_strings) {
  EXPECT_EQ(Json::parse(R"({"id": 9223372036854775808})").get_identifier("id"),
            "9223372036854775808");
  EXPECT_EQ(reserialize_json("[-9223372036854775809, 18446744073709551617, 1]"),
            R"(["-9223372036854775809", "18446744073709551617", 1])");
}

// Stored keys are hashed from the serialized text, so the expected values must not change.
TEST(any_syntax_extension_converts_all_19_digit_integers_to_strings) {
  EXPECT_EQ(reserialize_json("[1000000000000000000, 999999999999999999,]"),
            R"(["1000000000000000000", 999999999999999999])");
  EXPECT_EQ(reserialize_json("[1000000000000000000, 9223372036854775808]"),
            R"(["1000000000000000000", "9223372036854775808"])");
}

TEST(parse_rejects_duplicate_keys) {
  EXPECT_ERROR(Json::parse("{\"end\": 1,\n \"end\": 2}"),
               R"(line 2: duplicate key "end" (column 2))");
  EXPECT_ERROR(Json::parse(R"({"end": {"a": 1}, "\u0065nd": 2})"), R"(duplicate key "end")");
  EXPECT_ERROR(Json::parse(R"({'a/': 1, "a\/": 2})"), R"(duplicate key "a/")");
  const std::string text = R"({"a": {"a": 1}, "b": {"a": 2}, "": 3})";
  EXPECT_EQ(reserialize_json(text), text);
}

TEST(find_ignores_case_whitespace_and_null_members) {
  const Json object = Json::parse(R"({" Start ": 1, "end": 1, "End": 2, "id": null, "ID": 3.0})");
  EXPECT_EQ(object.at("start").get_number(), 1.0);
  EXPECT_EQ(object.get_identifier("id"), "3");
  EXPECT_ERROR(object.at("end"), R"(duplicate key "end")");
  EXPECT_EQ(object.copy_without_members({"START", "end"}).serialize(),
            R"({"id": null, "ID": 3.0})");
}

TEST(constructed_object_preserves_duplicate_names) {
  const Json member_value = Json::make_integer(1);
  const Json object = Json::from_members(
      {{"a", member_value}, {"b", member_value}, {"a", member_value}, {"a", Json::make_null()}});
  EXPECT_EQ(object.serialize(), R"({"a": 1, "b": 1, "a": 1, "a": null})");
  EXPECT_ERROR(object.find("a"), R"(duplicate key "a")");
  EXPECT_EQ(object.copy_without_members({"a"}).serialize(), R"({"b": 1})");
}

TEST(nul_escape_is_rejected_or_preserved) {
  EXPECT_ERROR(Json::parse(R"(["a\u0000b"])"), R"(line 1: the string contains \u0000)");
  EXPECT_ERROR(Json::parse(R"({"\u0000": 1})"), R"(line 1: the string contains \u0000)");
  EXPECT_EQ(Json::parse(R"(["\\u0000"])").get_elements()[0].get_string(), R"(\u0000)");

  const std::string text = R"({"k": "a\u0000b", "k\u0000": "\u00010\u0001#", "k\u00010": 1})";
  const Json object = Json::parse(text, Json::NulPolicy::allow);
  EXPECT_EQ(object.serialize(), text);
  EXPECT_EQ(object.at("k").get_string(), "a\0b"s);
  EXPECT_EQ(object.at("k\0"s).get_string(), "\0010\001#");
}

TEST(parse_accepts_syntax_extensions) {
  const std::string text =
      "\uFEFF```json\n{'a': [.5, 2., NaN, -Infinity,], /* ] */ 'b': 'C:\\\"x\"', # }\n"
      "\"c\": \"\t\x01\", // ]\n}\n```";
  EXPECT_EQ(reserialize_json(text),
            R"({"a": [0.5, 2.0, null, null], "b": "C:\\\"x\"", "c": "\t\u0001"})");
}

TEST(unpaired_surrogates_become_replacement_characters) {
  const Json array = Json::parse(R"(["\ud83d\ude00 \ud83d \ude00 \ud83d\u0041 \\ud83d \uD83D"])");
  EXPECT_EQ(array.get_elements()[0].get_string(),
            "\U0001F600 \uFFFD \uFFFD \uFFFDA \\ud83d \uFFFD");
}

TEST(parse_limits_the_depth) {
  const auto make_nested_arrays = [](int depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT(Json::parse(make_nested_arrays(Json::kMaxDepth)).has_type(Json::Type::array));
  for (const int depth : {Json::kMaxDepth + 1, 100'000})
    EXPECT_ERROR(Json::parse(make_nested_arrays(depth)), "deeper than the limit of 64");
  EXPECT_EQ(Json::parse("[\"" + std::string(1000, '[') + "\"]").get_elements().size(), 1);
}

TEST(parse_limits_the_value_count) {
  std::string text = "[";
  for (int index = 1; index < Json::kMaxValueCount; ++index) text += "0,";
  EXPECT_EQ(Json::parse(text + "]").get_elements().size(), Json::kMaxValueCount - 1);
  EXPECT_ERROR(Json::parse(text + "0]"), "the limit of 1000000 values");
}

// Quadratic insertion would exceed the test's timeout.
TEST(large_object_preserves_member_order) {
  constexpr int kMemberCount = 100'000;
  std::string members_text = R"("": 0)";
  for (int index = kMemberCount; index > 0; --index)
    members_text += ", \"" + std::to_string(index) + "\": 0";
  const std::string text = "{" + members_text + "}";
  Json object_copy = Json::make_object({});
  object_copy.add_missing_members(Json::from_members(Json::parse(text).get_members()));
  EXPECT(object_copy.serialize() == text);
  EXPECT_ERROR(Json::parse("{" + members_text + ", " + members_text + "}"), "duplicate key");
}

// Quadratic insertion would take minutes. "aA" and "b " have the same g_str_hash().
TEST(keys_with_colliding_hashes_are_inserted_in_linear_time) {
  constexpr int kBitCount = 16;
  Json::Members members;
  for (int bit_pattern = 0; bit_pattern < 1 << kBitCount; ++bit_pattern) {
    std::string name;
    for (int bit_index = 0; bit_index < kBitCount; ++bit_index)
      name += (bit_pattern >> bit_index) & 1 ? "aA" : "b ";
    members.emplace_back(name, Json::make_null());
  }
  Json object = Json::make_object({});
  for (const auto& [name, value] : members) object.set_member(name, value);
  const std::string text = Json::from_members(members).serialize();
  EXPECT(object.serialize() == text);
  EXPECT(reserialize_json(text) == text);
}

TEST(set_member_replaces_any_member_of_a_large_object) {
  constexpr int kMemberCount = 200;
  const auto make_numbered_object = [](bool value) {
    Json::Members members;
    for (int index = 0; index < kMemberCount; ++index)
      members.emplace_back("\001" + std::to_string(index), Json::make_boolean(value));
    return Json::from_members(members);
  };
  Json object = Json::parse(make_numbered_object(false).serialize());
  for (const auto& [name, value] : object.get_members())
    object.set_member(name, Json::make_boolean(true));
  EXPECT_EQ(object.serialize(), make_numbered_object(true).serialize());
  EXPECT(object.at("\001199").get_boolean());
}

TEST(copies_of_an_object_share_its_members) {
  Json object = Json::parse(R"({"a": 1, "b": 2})");
  const Json shared_copy = object;
  const Json shallow_copy = object.copy_without_members({});
  object.set_member("a", Json::make_null());
  object.set_member("b", object.at("b"));
  object.add_missing_members(Json::parse(R"({"B": 3, "c": 4})"));
  EXPECT_EQ(shared_copy.serialize(), R"({"a": null, "b": 2, "c": 4})");
  EXPECT_EQ(shallow_copy.serialize(), R"({"a": 1, "b": 2})");
}

TEST(member_outlives_its_document) {
  Json value = Json::parse(R"({"a": {"b": ["c"]}})");
  value = value.at("a");
  value = value.at("b").get_elements()[0];
  EXPECT_EQ(value.get_string(), "c");
}

TEST(threads_can_read_and_copy_a_shared_value) {
  constexpr int kThreadCount = 4;
  constexpr int kIterationCount = 5000;
  const std::string text = R"({"array": [1, "a"], "object": {"b": 2.5}})";
  const Json shared_object = Json::parse(text);
  std::atomic<int> match_count = 0;
  const auto copy_shared_object = [&] {
    for (int iteration_index = 0; iteration_index < kIterationCount; ++iteration_index) {
      Json object_copy = Json::parse("{}");
      object_copy.set_member("array", Json::make_array(shared_object.at("array").get_elements()));
      object_copy.add_missing_members(shared_object);
      if (object_copy.serialize() == text) ++match_count;
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < kThreadCount) threads.emplace_back(copy_shared_object);
  threads.clear();
  EXPECT_EQ(match_count.load(), kThreadCount * kIterationCount);
  EXPECT_EQ(shared_object.serialize(), text);
}

// Stored keys are hashed from the serialized text, so the expected values must not change.
TEST(serialized_text_is_stable) {
  EXPECT_EQ(reserialize_json("[0.1,1.e-05,1e-4,1E5,2e16,3.0,3,-.5,-0,-0.0,true,false,null,[],{}]"),
            "[0.1, 1e-05, 0.0001, 100000.0, 2e+16, 3.0, 3, -0.5, 0, -0.0, true, false, null, [], "
            "{}]");
  EXPECT_EQ(reserialize_json(R"(["\"\\\/\b\f\n\r\t\u001f\u007f\u00e9"])"),
            R"(["\"\\/\u0008\u000c\n\r\t\u001f)"
            "\x7Fé\"]");
  EXPECT_EQ(Json::parse(R"({"z":[[1,2]],"a":{}})").serialize(2, 1),
            "{\n   \"z\": [\n     [1, 2]\n   ],\n   \"a\": {}\n }");
}

TEST(non_finite_numbers_are_not_serialized) {
  const Json infinity = Json::make_number(std::numeric_limits<double>::infinity());
  EXPECT_ERROR(infinity.get_number(), "expected a finite number, not inf");
  EXPECT_ERROR(Json::make_array({infinity}).serialize(), "expected a finite number, not inf");
}

TEST(strings_round_trip) {
  const std::string text = "\"quoted\" \\ \n\t 兎 </script> \001# \0010";
  const Json object = Json::make_object({{"text", Json::make_string(text)}});
  EXPECT_EQ(Json::parse(object.serialize()).at("text").get_string(), text);
  EXPECT_EQ(Json::make_string("a\0b\xFF"s).get_string(), "a\uFFFDb\uFFFD");
}

TEST(mutated_document_is_rejected_or_round_trips) {
  test::Rng rng{4};
  int accepted_count = 0;
  for (int iteration_index = 0; iteration_index < 5000; ++iteration_index) {
    std::string text = R"({"segments": [[1, 2.5], {"start": "0:03", "end": 4}], "model": null})";
    for (int mutation_count = rng.generate_integer(1, 3); mutation_count > 0; --mutation_count) {
      text[rng.generate_integer<std::size_t>(0, text.size() - 1)] =
          rng.choose_element(std::string_view{"[]{}\"':,/*#0 \nu-"});
    }
    std::string serialized_text;
    if (test::get_error_message([&] { serialized_text = reserialize_json(text); }) != "no error")
      continue;
    EXPECT_EQ(reserialize_json(serialized_text), serialized_text);
    ++accepted_count;
  }
  EXPECT(accepted_count > 100);
}

}  // namespace
}  // namespace medit
