#include "medit/response/timestamp_parser.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "medit/timeline/time_spec.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

bool is_digit_at(std::string_view text, std::size_t offset) {
  return offset < text.size() && g_ascii_isdigit(text[offset]);
}

std::size_t count_digits(std::string_view text, std::size_t offset) {
  std::size_t digit_count = 0;
  while (is_digit_at(text, offset + digit_count)) ++digit_count;
  return digit_count;
}

/// Consumes the leading digits of `text`. The result saturates at kMaxTime in seconds.
std::int64_t consume_integer(std::string_view& text) {
  constexpr std::int64_t kMaxSeconds = kMaxTime / 1s;
  std::int64_t value = 0;
  for (; is_digit_at(text, 0); text.remove_prefix(1))
    value = std::min(value * 10 + (text[0] - '0'), kMaxSeconds);
  return value;
}

/// Consumes the decimal separator at the start of `text` and the digits that follow it.
Time consume_fraction(std::string_view& text) {
  Time fraction{};
  Time digit_weight = 1s;
  for (text.remove_prefix(1); is_digit_at(text, 0); text.remove_prefix(1))
    fraction += (digit_weight /= 10) * (text[0] - '0');
  return fraction;
}

ParsedTimestamp consume_clock_time(std::string_view& text) {
  constexpr std::size_t kMillisecondDigitCount = 3;
  constexpr FrameRate kDefaultTimecodeRate{30};
  ParsedTimestamp timestamp;
  std::int64_t seconds = consume_integer(text);
  int field_count = 1;
  const auto has_separator = [&](char separator) {
    return is_digit_at(text, 1) && text[0] == separator;
  };
  const auto has_milliseconds = [&] {
    return field_count > 1 && count_digits(text, 1) == kMillisecondDigitCount;
  };
  for (; field_count < 3 && has_separator(':') && !has_milliseconds(); ++field_count) {
    text.remove_prefix(1);
    const std::int64_t field_value = consume_integer(text);
    if (field_value >= 60)
      timestamp.fixup = "a clock time with 60 or more in a field was carried over";
    seconds = std::min<std::int64_t>(seconds * 60 + field_value, kMaxTime / 1s);
  }
  timestamp.time = std::chrono::seconds{seconds};
  timestamp.has_time_notation = field_count > 1 || has_separator('.');
  if (has_separator('.')) {
    timestamp.time += consume_fraction(text);
  } else if (has_milliseconds() && (has_separator(':') || has_separator(','))) {
    timestamp.fixup = has_separator(':') ? "a colon before three digits was read as a decimal point"
                                         : "a comma in a clock time was read as a decimal point";
    timestamp.time += consume_fraction(text);
  } else if (has_separator(':')) {
    timestamp.fixup = "a timecode was read at 30 frames a second";
    text.remove_prefix(1);
    timestamp.time += kDefaultTimecodeRate.convert_frames_to_time(consume_integer(text));
  }
  return timestamp;
}

/// Consumes an optional space and one of `units` from `text`. Returns whether a unit matched.
bool consume_unit(std::string_view& text, std::initializer_list<std::string_view> units) {
  std::string_view remainder = text.substr(text.starts_with(' ') ? 1 : 0);
  if (!std::ranges::contains(units, consume_word(remainder))) return false;
  text = remainder;
  return true;
}

}  // namespace

std::string consume_word(std::string_view& text) {
  std::string word;
  for (; !text.empty() && g_ascii_isalpha(text[0]); text.remove_prefix(1))
    word += g_ascii_tolower(text[0]);
  return word;
}

std::optional<ParsedTimestamp> consume_timestamp(std::string_view& text) {
  if (!is_digit_at(text, 0)) return {};
  std::string_view remainder = text;
  ParsedTimestamp timestamp = consume_clock_time(remainder);
  // Parses "1m23s". Minutes without seconds are rejected, because they usually specify the duration
  // of the edit.
  if (std::string_view lookahead = remainder;
      consume_unit(lookahead, {"m", "min", "mins", "minute", "minutes"})) {
    lookahead.remove_prefix(lookahead.starts_with(' ') ? 1 : 0);
    if (!is_digit_at(lookahead, 0)) return {};
    timestamp = {std::min(timestamp.time, kMaxTime / 60) * 60 + consume_clock_time(lookahead).time,
                 true};
    remainder = lookahead;
  }
  if (consume_unit(remainder, {"s", "sec", "secs", "second", "seconds"}))
    timestamp.has_time_notation = true;
  if (!remainder.empty() && (g_ascii_isalpha(remainder[0]) || remainder[0] == '%')) return {};
  timestamp.time = std::min(timestamp.time, kMaxTime);
  text = remainder;
  return timestamp;
}

std::optional<ParsedTimestamp> parse_timestamp(std::string_view text) {
  text = trim_whitespace(text);
  if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  const bool is_negative = text.starts_with('-');
  std::string_view remainder = text.substr(is_negative ? 1 : 0);
  if (auto timestamp = consume_timestamp(remainder); timestamp && remainder.empty()) {
    if (is_negative) timestamp->time = -timestamp->time;
    return timestamp;
  }
  double seconds = 0;  // A JSON number may have an exponent.
  const auto [parse_end, error_code] =
      std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error_code != std::errc{} || parse_end != text.data() + text.size() ||
      !g_ascii_isdigit(text.back()))
    return {};
  return ParsedTimestamp{from_seconds(seconds), true};
}

}  // namespace medit
