#include "medit/response/text_range_parser.h"

#include <glib.h>

#include <algorithm>
#include <array>

namespace medit {
namespace {

using namespace std::string_view_literals;

struct Token {
  enum class Type {
    timestamp,
    range_separator,
    conjunction,
    comma,
    open_paren,
    close_paren,
    start_label,
    end_label,
    source_duration,
    word
  };

  Type type = Type::word;
  ParsedTimestamp timestamp;
};

using TokenType = Token::Type;

constexpr std::array kRangeSeparators{"-->"sv,    "->"sv,     "--"sv, "-"sv, "\u2013"sv,
                                      "\u2014"sv, "\u2192"sv, "~"sv,  "|"sv, ".."sv};
constexpr std::array kRangeSeparatorWords{"to"sv, "until"sv, "till"sv, "through"sv};
/// Words that the tokenizer skips. They occur between a label and its timestamp, or before a range.
constexpr std::array kStopWords{"time"sv, "timestamp"sv, "at"sv,    "is"sv,
                                "from"sv, "between"sv,   "about"sv, "around"sv};
/// A source noun followed by a duration word, as in "the video runs", introduces the duration of
/// the source rather than a cut.
constexpr std::array kSourceNouns{"video"sv, "footage"sv, "source"sv, "recording"sv};
constexpr std::array kDurationWords{"runs"sv,   "spans"sv,  "lasts"sv,    "goes"sv,
                                    "ranges"sv, "length"sv, "duration"sv, "timeline"sv};

bool is_word_in_list(std::string_view word, const auto& words) {
  return std::ranges::contains(words, word);
}

bool consume_duration_word(std::string_view& text) {
  std::string_view remainder = text.substr(text.starts_with(' ') ? 1 : 0);
  if (!is_word_in_list(consume_word(remainder), kDurationWords)) return false;
  text = remainder;
  return true;
}

std::optional<TokenType> consume_word_token(std::string_view& text) {
  const std::string word = consume_word(text);
  while (!text.empty() && g_ascii_isalnum(text[0])) text.remove_prefix(1);
  if (is_word_in_list(word, kStopWords)) return {};
  if (is_word_in_list(word, kRangeSeparatorWords)) return TokenType::range_separator;
  if (word == "and") return TokenType::conjunction;
  if (is_word_in_list(word, kSourceNouns) && consume_duration_word(text))
    return TokenType::source_duration;
  const TimeField field = word == "in" || word == "out" ? TimeField::none : parse_time_field(word);
  if (field == TimeField::start) return TokenType::start_label;
  return field == TimeField::end ? TokenType::end_label : TokenType::word;
}

/// Consumes a range separator or one character from `text`. Returns nullopt for whitespace and for
/// characters that are not tokens, such as Markdown emphasis.
std::optional<TokenType> consume_punctuation_token(std::string_view& text) {
  for (const std::string_view range_separator : kRangeSeparators) {
    if (!text.starts_with(range_separator)) continue;
    text.remove_prefix(range_separator.size());
    return TokenType::range_separator;
  }
  const char character = text[0];
  text.remove_prefix(1);
  if (character == ',') return TokenType::comma;
  if (character == '(') return TokenType::open_paren;
  if (character == ')') return TokenType::close_paren;
  return character == ';' || (character == '.' && !text.empty()) ? std::optional{TokenType::comma}
                                                                 : std::nullopt;
}

std::vector<Token> tokenize_line(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    if (const auto timestamp = consume_timestamp(text)) {
      tokens.push_back({TokenType::timestamp, *timestamp});
    } else if (g_ascii_isdigit(text[0])) {
      text.remove_prefix(std::min(text.find_first_not_of("0123456789.:"), text.size()));
      tokens.push_back({TokenType::word});
    } else if (const auto type = g_ascii_isalpha(text[0]) ? consume_word_token(text)
                                                          : consume_punctuation_token(text)) {
      tokens.push_back({*type});
    }
  }
  return tokens;
}

class TokenizedLine {
 public:
  explicit TokenizedLine(std::string_view text) : tokens_{tokenize_line(text)} {}

  [[nodiscard]] std::size_t get_token_count() const { return tokens_.size(); }
  [[nodiscard]] bool has_token(std::size_t token_index, TokenType type) const {
    return token_index < get_token_count() && tokens_[token_index].type == type;
  }
  [[nodiscard]] const ParsedTimestamp& get_timestamp(std::size_t token_index) const {
    return tokens_[token_index].timestamp;
  }

  /// Returns the syntax of the range that starts at the timestamp token `token_index`, or nullopt
  /// if no range starts there.
  [[nodiscard]] std::optional<CutSyntax> get_range_syntax(std::size_t token_index) const {
    if (!has_token(token_index + 2, TokenType::timestamp)) return {};
    if (has_token(token_index - 1, TokenType::source_duration) &&
        has_token(token_index + 1, TokenType::range_separator) &&
        get_timestamp(token_index).time == 0s)
      return CutSyntax::bare_numbers;
    const bool has_time_notation = get_timestamp(token_index).has_time_notation ||
                                   get_timestamp(token_index + 2).has_time_notation;
    const bool has_third_timestamp = has_token(token_index + 3, TokenType::range_separator) &&
                                     has_token(token_index + 4, TokenType::timestamp);
    const bool is_at_line_start =
        token_index == 0 || (token_index <= 2 && !has_token(0, TokenType::word) &&
                             !has_token(token_index - 1, TokenType::word));
    const CutSyntax syntax =
        has_time_notation || is_at_line_start || !has_token(token_index + 3, TokenType::word)
            ? CutSyntax::text
            : CutSyntax::bare_numbers;
    // In "Cut 1 - 0:12 - 0:15", the first number is an ordinal and not a timestamp.
    if (has_third_timestamp && !get_timestamp(token_index).has_time_notation &&
        get_timestamp(token_index + 4).time > get_timestamp(token_index + 2).time)
      return {};
    if (has_token(token_index + 1, TokenType::range_separator)) return syntax;
    if (has_third_timestamp) return {};
    if (has_token(token_index + 1, TokenType::conjunction))
      return get_token_count() == 3 || has_time_notation ? syntax : CutSyntax::bare_numbers;
    const bool is_enclosed =
        get_token_count() == 3 || (has_token(token_index - 1, TokenType::open_paren) &&
                                   has_token(token_index + 3, TokenType::close_paren));
    return has_token(token_index + 1, TokenType::comma) && is_enclosed &&
                   get_timestamp(token_index + 2).time > get_timestamp(token_index).time
               ? std::optional{CutSyntax::text}
               : std::nullopt;
  }

 private:
  std::vector<Token> tokens_;
};

TextRangeParser::RangeMatch make_range_match(const ParsedTimestamp& start_timestamp,
                                             const ParsedTimestamp& end_timestamp,
                                             CutSyntax syntax) {
  return {{start_timestamp.time, end_timestamp.time},
          syntax,
          start_timestamp.fixup,
          end_timestamp.fixup};
}

}  // namespace

std::vector<TextRangeParser::RangeMatch> TextRangeParser::parse_line(std::string_view text) {
  std::vector<RangeMatch> range_matches;
  if (text.find_first_of("0123456789") == std::string_view::npos) return range_matches;
  const TokenizedLine line{text};
  for (std::size_t token_index = 0; token_index < line.get_token_count(); ++token_index) {
    if (!line.has_token(token_index, TokenType::timestamp)) continue;
    if (const auto syntax = line.get_range_syntax(token_index)) {
      range_matches.push_back(make_range_match(line.get_timestamp(token_index),
                                               line.get_timestamp(token_index + 2), *syntax));
      range_matches.back().spans_entire_text = line.get_token_count() == 3;
      pending_start_timestamp_.reset();
      token_index += 2;
    } else if (line.has_token(token_index - 1, TokenType::start_label)) {
      pending_start_timestamp_ = line.get_timestamp(token_index);
    } else if (line.has_token(token_index - 1, TokenType::end_label) && pending_start_timestamp_) {
      range_matches.push_back(make_range_match(*pending_start_timestamp_,
                                               line.get_timestamp(token_index), CutSyntax::text));
      pending_start_timestamp_.reset();
    }
  }
  return range_matches;
}

void add_range_match(const TextRangeParser::RangeMatch& range_match, CutSyntax syntax,
                     CutCandidates& candidates, std::string rationale) {
  for (const std::string_view fixup : {range_match.start_fixup, range_match.end_fixup}) {
    if (!fixup.empty()) candidates.add_pending_fixup(fixup);
  }
  candidates.add_cut({range_match.range, std::move(rationale)}, syntax);
}

TimeField parse_time_field(std::string_view normalized_key) {
  constexpr std::array kSuffixes{""sv,         "s"sv,     "time"sv,        "timestamp"sv,
                                 "timecode"sv, "sec"sv,   "secs"sv,        "second"sv,
                                 "seconds"sv,  "point"sv, "timeseconds"sv, "at"sv};
  constexpr std::array<std::pair<std::string_view, TimeField>, 9> kPrefixes{
      {{"start", TimeField::start},
       {"begin", TimeField::start},
       {"from", TimeField::start},
       {"in", TimeField::start},
       {"end", TimeField::end},
       {"stop", TimeField::end},
       {"to", TimeField::end},
       {"out", TimeField::end},
       {"duration", TimeField::duration}}};
  for (const auto& [prefix, field] : kPrefixes) {
    if (normalized_key.starts_with(prefix) &&
        is_word_in_list(normalized_key.substr(prefix.size()), kSuffixes))
      return field;
  }
  return TimeField::none;
}

}  // namespace medit
