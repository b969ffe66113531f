#pragma once

#include "medit/response/text_range_parser.h"

namespace medit {

/// Parses a response one character at a time. Text inside brackets is parsed as lenient JSON, and
/// all other text is passed to a TextRangeParser.
class LenientJsonParser {
 public:
  explicit LenientJsonParser(CutCandidates& candidates, int string_nesting_depth = 0)
      : candidates_{candidates}, string_nesting_depth_{string_nesting_depth} {}

  void parse_character(char character);
  /// Adds the complete cuts in the buffered input to the candidates, and resets the parser.
  void finish_parsing();

  [[nodiscard]] bool is_in_string() const { return quote_character_ != 0; }

 private:
  /// The kind of value that an object key indicates.
  enum class KeyCategory { cuts, other, rationale, reasoning };

  /// The parser state of an open JSON object or array.
  struct Container {
    bool is_object = false;
    KeyCategory category = KeyCategory::cuts;
    /// The object's values that are time ranges. They are used only if it has no other cuts.
    std::vector<TextRangeParser::RangeMatch> range_matches;
    bool has_cuts = false;
    /// The number of array items that are not valid cuts. They are added as unparsed cuts once the
    /// array is known to be a list of cuts.
    int malformed_item_count = 0;
    // The container's timestamps. For an array, `start_timestamp` and `end_timestamp` are
    // its first two timestamps.
    std::optional<ParsedTimestamp> start_timestamp, end_timestamp, duration;
    int timestamp_count = 0;
    int item_count = 0;  // The number of scalar items in an array.
    std::string unparsed_text, rationale;
    // The state of the object member that is being parsed.
    bool has_key = false;
    TimeField time_field = TimeField::none;
    KeyCategory key_category = KeyCategory::other;
    std::optional<TextRangeParser::RangeMatch> key_range_match;
  };

  [[nodiscard]] static KeyCategory classify_key(std::string_view normalized_key);

  void parse_text_character(char character);
  void parse_string_character(char character);
  void parse_container_character(char character);
  void open_container(char bracket);
  void close_container();
  void end_scalar(bool is_quoted);
  static void handle_key(Container& object, std::string_view key);
  void handle_member(Container& object, std::string_view value);
  void handle_array_item(Container& array, std::string_view value);
  void handle_text_value(std::string_view text, KeyCategory category);
  void add_container_cut(Container& container);
  void add_malformed_cuts(Container& array);
  /// Returns whether the next cut is accepted. The first cut of a list (`is_in_list`) replaces the
  /// preceding cuts. A standalone cut is appended to other standalone cuts, but is ignored after a
  /// list.
  bool begin_cut(bool is_in_list);

  CutCandidates& candidates_;
  int string_nesting_depth_;
  TextRangeParser text_parser_;
  std::vector<Container> container_stack_;
  int excess_nesting_depth_ = 0;
  std::string text_buffer_;  // The incomplete text line or scalar.
  char quote_character_ = 0;
  bool is_escaped_ = false;
  bool is_in_comment_ = false;
  bool has_list_started_ = false;
  bool has_cut_list_ = false;
};

}  // namespace medit
