#include "medit/response/lenient_json_parser.h"

#include <glib.h>

#include <algorithm>
#include <utility>

#include "medit/util/error.h"
#include "medit/util/json/json.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// The maximum number of levels of JSON nested inside JSON strings.
constexpr int kMaxStringNestingDepth = 2;

std::string normalize_json_key(std::string_view key) {
  std::string normalized_key;
  for (const char character : key) {
    if (g_ascii_isalpha(character)) normalized_key += g_ascii_tolower(character);
  }
  return normalized_key;
}

/// Decodes the JSON escape sequences in `text`. Returns `text` unchanged if one is invalid, which
/// is common in model output.
std::string unescape_json_string(const std::string& text) {
  if (!text.contains('\\')) return text;
  try {
    return Json::parse("[\"" + text + "\"]").get_elements().at(0).get_string();
  } catch (const Error&) {
    return text;
  }
}

}  // namespace

LenientJsonParser::KeyCategory LenientJsonParser::classify_key(std::string_view normalized_key) {
  const auto contains_any_keyword = [&](std::initializer_list<std::string_view> keywords) {
    return std::ranges::any_of(keywords,
                               [&](auto keyword) { return normalized_key.contains(keyword); });
  };
  if (contains_any_keyword({"think", "thought", "reasoning", "analysis", "candidate", "draft",
                            "reject", "discard", "exclude", "omit", "skip", "target"}))
    return KeyCategory::reasoning;
  if (contains_any_keyword({"rationale", "reason", "why", "descri", "caption", "comment", "explan",
                            "justif", "note"}))
    return KeyCategory::rationale;
  return contains_any_keyword({"cut", "segment", "clip", "window", "time", "range", "edit", "shot",
                               "scene", "interval", "span", "moment", "answer", "highlight",
                               "result"})
             ? KeyCategory::cuts
             : KeyCategory::other;
}

void LenientJsonParser::parse_character(char character) {
  if (quote_character_ != 0) {
    parse_string_character(character);
  } else if (is_in_comment_) {
    is_in_comment_ = character != '\n';
  } else if (container_stack_.empty()) {
    parse_text_character(character);
  } else {
    parse_container_character(character);
  }
}

void LenientJsonParser::parse_text_character(char character) {
  const bool is_open_bracket = character == '[' || character == '{';
  if (!is_open_bracket && character != '\n') {
    text_buffer_.push_back(character);
    return;
  }
  for (const TextRangeParser::RangeMatch& range_match : text_parser_.parse_line(text_buffer_))
    add_range_match(range_match, range_match.syntax, candidates_);
  text_buffer_.clear();
  if (is_open_bracket) open_container(character);
}

void LenientJsonParser::parse_string_character(char character) {
  if (character != quote_character_ || is_escaped_) {
    is_escaped_ = !is_escaped_ && character == '\\';
    text_buffer_.push_back(character);
    return;
  }
  quote_character_ = 0;
  text_buffer_ = unescape_json_string(text_buffer_);
  end_scalar(true);
}

void LenientJsonParser::parse_container_character(char character) {
  const Container& container = container_stack_.back();
  const bool is_scalar_start = text_buffer_.empty();
  if (is_scalar_start && (g_ascii_isspace(character) || character == ':')) return;
  if (is_scalar_start && (character == '"' || character == '\'')) {
    quote_character_ = character;
  } else if ((character == '#' && is_scalar_start) ||
             (character == '/' && text_buffer_.ends_with('/'))) {
    if (character == '/') text_buffer_.pop_back();
    is_in_comment_ = true;
  } else if (character == '[' || character == '{' || (character == '(' && is_scalar_start)) {
    end_scalar(false);
    open_container(character);
  } else if (character == ']' || character == '}' ||
             (character == ')' && !text_buffer_.contains('('))) {
    end_scalar(false);
    close_container();
  } else if (character == ',' || character == '\n' ||
             (character == ':' && container.is_object && !container.has_key &&
              !g_ascii_isdigit(text_buffer_.back()))) {
    end_scalar(false);
  } else {
    text_buffer_.push_back(character);
  }
}

void LenientJsonParser::open_container(char bracket) {
  if (container_stack_.size() == Json::kMaxDepth) {
    ++excess_nesting_depth_;
    return;
  }
  Container child{.is_object = bracket == '{'};
  if (container_stack_.empty()) {
    has_list_started_ = false;
  } else if (Container& parent = container_stack_.back();
             parent.category == KeyCategory::reasoning) {
    child.category = KeyCategory::reasoning;
  } else if (parent.is_object) {
    // An array under a time field, such as "start": [1, 3], is not a (start, end) pair.
    const bool is_ignored = parent.time_field != TimeField::none ||
                            parent.key_category == KeyCategory::rationale || parent.key_range_match;
    child.category = is_ignored ? KeyCategory::reasoning : parent.key_category;
    handle_member(parent, "");
  }
  container_stack_.push_back(std::move(child));
}

void LenientJsonParser::close_container() {
  if (excess_nesting_depth_ > 0) {
    --excess_nesting_depth_;
    return;
  }
  Container& container = container_stack_.back();
  add_container_cut(container);
  const bool is_malformed =
      !container.has_cuts && container.category == KeyCategory::cuts &&
      (container.is_object ? container.timestamp_count == 1 : container.item_count > 1);
  container_stack_.pop_back();
  if (container_stack_.empty() || container_stack_.back().is_object) return;
  container_stack_.back().malformed_item_count += is_malformed ? 1 : 0;
  add_malformed_cuts(container_stack_.back());
}

void LenientJsonParser::add_malformed_cuts(Container& array) {
  for (; array.has_cuts && array.malformed_item_count > 0; --array.malformed_item_count)
    candidates_.add_cut({.unparsed_text = "not a start and an end"}, CutSyntax::json);
}

void LenientJsonParser::end_scalar(bool is_quoted) {
  const std::string_view value = trim_whitespace(text_buffer_);
  Container& container = container_stack_.back();
  if ((is_quoted || !value.empty()) && container.category != KeyCategory::reasoning) {
    if (!container.is_object) {
      handle_array_item(container, value);
    } else if (container.has_key) {
      handle_member(container, value);
    } else {
      handle_key(container, value);
    }
  }
  text_buffer_.clear();
}

void LenientJsonParser::handle_key(Container& object, std::string_view key) {
  const std::string normalized_key = normalize_json_key(key);
  object.has_key = true;
  object.time_field = parse_time_field(normalized_key);
  if (object.time_field != TimeField::none) return;
  object.key_category = classify_key(normalized_key);
  const auto range_matches = TextRangeParser{}.parse_line(key);
  if (range_matches.size() == 1 && range_matches[0].spans_entire_text)
    object.key_range_match = range_matches[0];
}

void LenientJsonParser::handle_member(Container& object, std::string_view value) {
  object.has_key = false;
  if (const auto range_match = std::exchange(object.key_range_match, {})) {
    begin_cut(true);
    add_range_match(*range_match, CutSyntax::json, candidates_, std::string{value});
  } else if (const TimeField time_field = std::exchange(object.time_field, TimeField::none);
             time_field != TimeField::none) {
    const auto timestamp = parse_timestamp(value);
    if (time_field == TimeField::duration) {
      object.duration = timestamp;
      return;
    }
    (time_field == TimeField::start ? object.start_timestamp : object.end_timestamp) = timestamp;
    if (value.empty()) return;
    ++object.timestamp_count;
    if (!timestamp) object.unparsed_text = value;
  } else if (object.key_category == KeyCategory::rationale) {
    object.rationale = value;
  } else if (object.key_category != KeyCategory::reasoning) {
    handle_text_value(value, object.key_category);
  }
}

void LenientJsonParser::handle_array_item(Container& array, std::string_view value) {
  ++array.item_count;
  if (const auto timestamp = parse_timestamp(value)) {
    (++array.timestamp_count == 1 ? array.start_timestamp : array.end_timestamp) = timestamp;
  } else if (array.timestamp_count == 2) {
    array.rationale = value;
  } else {
    handle_text_value(value, array.category);
  }
}

/// Parses the string value `text`, which may be a range, a sentence or a complete nested response.
void LenientJsonParser::handle_text_value(std::string_view text, KeyCategory category) {
  if (text.find_first_of("[{") != std::string_view::npos &&
      string_nesting_depth_ < kMaxStringNestingDepth) {
    LenientJsonParser nested_parser{candidates_, string_nesting_depth_ + 1};
    candidates_.add_pending_fixup("the cuts were read from within a string");
    for (const char character : text) nested_parser.parse_character(character);
    nested_parser.finish_parsing();
    return;
  }
  for (const TextRangeParser::RangeMatch& range_match : TextRangeParser{}.parse_line(text)) {
    const bool is_cut_value = category == KeyCategory::cuts && range_match.spans_entire_text;
    if (is_cut_value && container_stack_.back().is_object) {
      container_stack_.back().range_matches.push_back(range_match);
      continue;
    }
    if (is_cut_value && !begin_cut(container_stack_.size() > 1)) continue;
    const CutSyntax text_syntax =
        category == KeyCategory::cuts ? range_match.syntax : CutSyntax::bare_numbers;
    add_range_match(range_match, is_cut_value ? CutSyntax::json : text_syntax, candidates_);
  }
}

bool LenientJsonParser::begin_cut(bool is_in_list) {
  if (!is_in_list) return !has_cut_list_;
  if (!std::exchange(has_list_started_, true)) candidates_.end_list();
  for (Container& container : container_stack_) {
    container.has_cuts = true;
    add_malformed_cuts(container);
  }
  return has_cut_list_ = true;
}

void LenientJsonParser::add_container_cut(Container& container) {
  if (container.start_timestamp && container.duration && container.timestamp_count == 1) {
    container.end_timestamp =
        ParsedTimestamp{container.start_timestamp->time + container.duration->time};
    ++container.timestamp_count;
  }
  if (container.timestamp_count != 2 && !container.has_cuts) {
    for (const TextRangeParser::RangeMatch& range_match : container.range_matches) {
      if (begin_cut(container_stack_.size() > 1))
        add_range_match(range_match, CutSyntax::json, candidates_, container.rationale);
    }
  }
  if (container.timestamp_count != 2 || container.category == KeyCategory::reasoning) return;
  const CutSyntax syntax =
      container.category == KeyCategory::cuts ? CutSyntax::json : CutSyntax::bare_numbers;
  if (syntax == CutSyntax::json && !begin_cut(container_stack_.size() > 1)) return;
  if (!container.start_timestamp || !container.end_timestamp) {
    candidates_.add_cut({.unparsed_text = container.unparsed_text}, syntax);
    return;
  }
  const TimeRange range{container.start_timestamp->time, container.end_timestamp->time};
  add_range_match({range, syntax, container.start_timestamp->fixup, container.end_timestamp->fixup},
                  syntax, candidates_, std::move(container.rationale));
}

void LenientJsonParser::finish_parsing() {
  if (!container_stack_.empty()) {
    // The last scalar may be truncated, so it is dropped. An unclosed array is dropped too, because
    // a third item may be missing.
    if (container_stack_.back().is_object) add_container_cut(container_stack_.back());
    candidates_.add_fixup(kUnclosedBracketFixup);
    text_buffer_.clear();
  }
  container_stack_.clear();
  excess_nesting_depth_ = 0;
  has_cut_list_ = false;
  quote_character_ = 0;
  is_escaped_ = is_in_comment_ = false;
  parse_text_character('\n');
  text_parser_ = {};
}

}  // namespace medit
