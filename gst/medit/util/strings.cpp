#include "medit/util/strings.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <map>
#include <memory>

#include "medit/util/error.h"

namespace medit {
namespace {

const GRegex* get_compiled_regex(const char* pattern) {
  thread_local std::map<std::string, std::shared_ptr<GRegex>, std::less<>> regex_cache;
  auto cache_entry = regex_cache.find(pattern);
  if (cache_entry != regex_cache.end()) return cache_entry->second.get();
  GRegex* regex = g_regex_new(
      pattern, static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_NEWLINE_LF),
      {}, nullptr);
  return regex_cache.emplace(pattern, std::shared_ptr<GRegex>{regex, g_regex_unref})
      .first->second.get();
}

}  // namespace

std::string_view trim_whitespace(std::string_view text) {
  const auto is_whitespace = [](char character) {
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
  };
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

bool is_text_equal_icase(std::string_view first_text, std::string_view second_text) {
  const auto fold_case = [](char character) {
    return g_ascii_isupper(character) ? character - 'A' + 'a' : character;
  };
  return std::ranges::equal(first_text, second_text, {}, fold_case, fold_case);
}

std::string to_lowercase(std::string_view text) {
  std::string lowercase_text{text};
  std::ranges::transform(lowercase_text, lowercase_text.begin(), g_ascii_tolower);
  return lowercase_text;
}

std::vector<std::string_view> split_string(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  for (;;) {
    const auto separator_index = text.find_first_of(separators);
    fields.push_back(text.substr(0, separator_index));
    if (separator_index == std::string_view::npos) return fields;
    text.remove_prefix(separator_index + 1);
  }
}

std::string_view consume_line(std::string_view& text) {
  const std::string_view line{text.begin(), std::ranges::find_if(text, [](char character) {
                                return character == '\n' || character == '\r';
                              })};
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(consume_line(text));
  return lines;
}

std::vector<std::string> regex_search_icase(const char* pattern, std::string_view text) {
  const GRegex* regex = get_compiled_regex(pattern);
  g_autoptr(GMatchInfo) match_info = nullptr;
  std::vector<std::string> match_groups;
  if (!g_regex_match_full(regex, text.empty() ? "" : text.data(), std::ssize(text), 0, {},
                          &match_info, nullptr))
    return match_groups;
  for (int group_index = 0; group_index <= g_regex_get_capture_count(regex); ++group_index) {
    g_autofree gchar* capture = g_match_info_fetch(match_info, group_index);
    match_groups.emplace_back(capture ? capture : "");
  }
  return match_groups;
}

std::string regex_replace_icase(std::string_view text, const char* pattern,
                                const char* replacement) {
  g_autofree gchar* replaced_text =
      g_regex_replace(get_compiled_regex(pattern), text.empty() ? "" : text.data(),
                      std::ssize(text), 0, replacement, {}, nullptr);
  return std::string{replaced_text ? replaced_text : text};
}

std::string quote_text(std::string_view text) {
  constexpr std::size_t kMaxQuotedBytes = 60;
  std::string prefix{text.substr(0, kMaxQuotedBytes)};
  std::ranges::replace_if(prefix, [](char character) { return g_ascii_iscntrl(character); }, ' ');
  g_autofree gchar* utf8_text = g_utf8_make_valid(prefix.c_str(), -1);
  return std::format("\"{}{}\"", utf8_text, text.size() > kMaxQuotedBytes ? "..." : "");
}

std::string format_number(double value) {
  const double magnitude = std::abs(value);
  const bool is_fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  std::array<char, 32> text{};
  const auto notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.begin(), text.end(), value, notation).ptr};
}

std::string format_count(std::size_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string compute_digest(std::string_view text, std::size_t digit_count) {
  g_autofree gchar* hash = g_compute_checksum_for_data(
      G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(text.data()), text.size());
  return std::string{hash}.substr(0, digit_count);
}

void validate_utf8(std::string_view text) {
  const char* invalid_byte = nullptr;
  if (text.empty() || g_utf8_validate_len(text.data(), text.size(), &invalid_byte)) return;
  const std::string_view valid_prefix{text.begin(), invalid_byte};
  throw Error{ErrorCode::invalid_data,
              "line {}: not UTF-8 text (invalid byte 0x{:02X}); save the file as UTF-8",
              1 + std::ranges::count(valid_prefix, '\n'),
              static_cast<unsigned char>(*invalid_byte)};
}

}  // namespace medit
