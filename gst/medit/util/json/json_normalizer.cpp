#include "medit/util/json/json_normalizer.h"

#include <json-glib/json-glib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <format>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "medit/util/error.h"
#include "medit/util/json/node_string.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// A set of bytes with constant-time lookup.
class JsonByteSet {
 public:
  consteval explicit JsonByteSet(std::string_view bytes) {
    for (const unsigned char byte : bytes) membership_table_[byte] = true;
  }
  [[nodiscard]] bool contains(unsigned char byte) const { return membership_table_[byte]; }

 private:
  std::array<bool, 256> membership_table_{};
};

constexpr JsonByteSet kJsonWhitespace{" \t\r\n"};
constexpr JsonByteSet kJsonDelimiters{" \t\r\n,:[]{}\"'/#"};
constexpr JsonByteSet kJsonCommentPrefixes{"/#`"};
constexpr JsonByteSet kJsonEscapeCodes{"\"\\/bfnrt"};

/// Returns the index of the first quotation mark, backslash or control character of `text` at or
/// after `index`, or the size of `text`.
std::size_t find_special_string_byte(std::string_view text, std::size_t index) {
  using Block [[gnu::vector_size(16)]] = unsigned char;
  for (; index + sizeof(Block) <= text.size(); index += sizeof(Block)) {
    Block block;
    std::memcpy(&block, &text[index], sizeof block);
    const auto mask = (block == '"') | (block == '\\') | (block < ' ');
    if (std::bit_cast<std::array<std::uint64_t, 2>>(mask) != std::array<std::uint64_t, 2>{}) break;
  }
  while (index < text.size() && text[index] != '"' && text[index] != '\\' &&
         static_cast<unsigned char>(text[index]) >= ' ')
    ++index;
  return index;
}

constexpr std::size_t kUnicodeEscapeSize = 6;

/// Returns the UTF-16 code unit of the \uXXXX escape sequence at the start of `text`, if any.
std::optional<std::uint16_t> parse_unicode_escape(std::string_view text) {
  if (text.size() < kUnicodeEscapeSize || !text.starts_with("\\u")) return {};
  const char* end_pointer = text.data() + kUnicodeEscapeSize;
  std::uint16_t code_unit = 0;
  if (std::from_chars(text.data() + 2, end_pointer, code_unit, 16).ptr != end_pointer) return {};
  return code_unit;
}

bool is_high_surrogate(std::uint16_t code_unit) { return (code_unit & 0xFC00) == 0xD800; }
bool is_low_surrogate(std::uint16_t code_unit) { return (code_unit & 0xFC00) == 0xDC00; }

/// Replaces the escape sequence of each unpaired surrogate in `literal` with that of U+FFFD.
std::string replace_unpaired_surrogates(const std::string& literal) {
  if (!literal.contains("\\u")) return literal;
  return regex_replace_icase(
      literal, R"((?:\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)(*SKIP)(*FAIL)|\\ud[89a-f]\w\w)",
      R"(\\ufffd)");
}

/// The components of a number's text. Any of them may be empty.
struct JsonNumberText {
  std::string_view sign;
  std::string_view integer_digits;
  std::string_view fraction;  ///< The decimal point and the digits that follow it.
  std::string_view exponent;  ///< The "e", the optional sign and the digits of the exponent.
};

/// Splits `token` into its components, or returns std::nullopt if it is not a number. Either side
/// of a decimal point may lack digits.
std::optional<JsonNumberText> split_json_number(std::string_view token) {
  constexpr std::size_t kMaxExponentDigitCount = 19;
  if (token == ".") return {};
  // Removes `prefix_size` bytes and the digits that follow them from `token`, and returns both.
  const auto consume_digits = [&](std::size_t prefix_size) {
    std::size_t consumed_size = prefix_size;
    while (consumed_size < token.size() && token[consumed_size] >= '0' &&
           token[consumed_size] <= '9')
      ++consumed_size;
    const std::string_view prefix = token.substr(0, consumed_size);
    token.remove_prefix(consumed_size);
    return prefix;
  };
  JsonNumberText number{.sign = token.substr(0, token.starts_with('-') ? 1 : 0)};
  token.remove_prefix(number.sign.size());
  number.integer_digits = consume_digits(0);
  if (token.starts_with('.')) number.fraction = consume_digits(1);
  if (token.size() > 1 && (token[0] == 'e' || token[0] == 'E')) {
    const std::size_t prefix_size = token[1] == '+' || token[1] == '-' ? 2 : 1;
    number.exponent = consume_digits(prefix_size);
    const std::size_t digit_count = number.exponent.size() - prefix_size;
    if (digit_count == 0 || digit_count > kMaxExponentDigitCount) return {};
  }
  if (!token.empty() || (number.integer_digits.empty() && number.fraction.empty())) return {};
  return number;
}

/// Converts one document to strict JSON token by token, without constructing any value.
class JsonNormalizer {
 public:
  JsonNormalizer(std::string_view text, Json::NulPolicy nul_policy,
                 bool has_syntax_extension = false)
      : text_{text}, nul_policy_{nul_policy}, has_syntax_extension_{has_syntax_extension} {}

  std::string normalize_document() && {
    output_text_.reserve(text_.size());
    if (text_.starts_with(kByteOrderMark)) {
      offset_ = kByteOrderMark.size();
      has_syntax_extension_ = true;
    }
    const char first_byte = peek_token();
    if (offset_ == text_.size())
      throw_error("not valid JSON: the text is empty or contains only whitespace and comments");
    if (first_byte != '[' && first_byte != '{') throw_unexpected_token(R"("[" or "{")");
    copy_value(0);
    peek_token();
    if (offset_ < text_.size()) throw_unexpected_token("the end of the text after the document");

    if (!has_syntax_extension_) return std::move(output_text_);
    // An integer that precedes the first extension must be quoted like those that follow it.
    if (has_unquoted_long_integer_)
      return JsonNormalizer{text_, nul_policy_, true}.normalize_document();
    validate_utf8(text_);  // The output omits comments, so the caller cannot check them.
    return std::move(output_text_);
  }

 private:
  struct Key {
    std::string name;
    std::size_t offset;
    auto operator<=>(const Key&) const = default;
  };

  static constexpr std::size_t kMinLongIntegerDigitCount = 19;

  /// Throws an error that is located at `offset_`. Columns count characters from 1.
  [[noreturn]] void throw_error(std::string_view reason) const {
    validate_utf8(text_);
    const std::string_view prefix = text_.substr(0, offset_);
    const std::string_view line = prefix.substr(prefix.rfind('\n') + 1);
    throw Error{ErrorCode::invalid_data, "line {}: {} (column {})",
                1 + std::ranges::count(prefix, '\n'), reason,
                1 + g_utf8_strlen(line.data(), static_cast<gssize>(line.size()))};
  }

  [[noreturn]] void throw_unexpected_token(std::string_view expected_token) {
    if (offset_ < text_.size()) {
      throw_error(std::format("not valid JSON: expected {}, not {}", expected_token,
                              quote_text(get_token())));
    }
    offset_ = text_.find_last_not_of(" \t\r\n") + 1;
    throw_error(
        std::format("not valid JSON: expected {}, not the end of the text", expected_token));
  }

  /// Skips whitespace and comments, and returns the next byte, or NUL at the end of the text.
  char peek_token() {
    while (offset_ < text_.size()) {
      const char byte = text_[offset_];
      if (kJsonWhitespace.contains(byte)) {
        ++offset_;
      } else if (!kJsonCommentPrefixes.contains(byte) || !skip_comment()) {
        return byte;
      }
    }
    return '\0';
  }

  /// Skips the comment or Markdown fence line at `offset_`. Returns false if none starts there.
  bool skip_comment() {
    const std::string_view remaining_text = text_.substr(offset_);
    const bool is_block_comment = remaining_text.starts_with("/*");
    if (!is_block_comment && !remaining_text.starts_with("//") &&
        !remaining_text.starts_with('#') && !remaining_text.starts_with("```"))
      return false;
    const std::string_view terminator = is_block_comment ? "*/" : "\n";
    const std::size_t end_index = remaining_text.find(terminator, is_block_comment ? 2 : 1);
    offset_ +=
        end_index == std::string_view::npos ? remaining_text.size() : end_index + terminator.size();
    has_syntax_extension_ = true;
    return true;
  }

  /// Returns the punctuation mark at `offset_`, or else the bytes before the next delimiter.
  [[nodiscard]] std::string_view get_token() const {
    std::size_t end_offset = offset_;
    while (end_offset < text_.size() && !kJsonDelimiters.contains(text_[end_offset])) ++end_offset;
    return text_.substr(offset_, std::max<std::size_t>(end_offset - offset_, 1));
  }

  void copy_byte() { output_text_ += text_[offset_++]; }

  void copy_value(int depth) {
    const char first_byte = peek_token();
    if (++value_count_ > Json::kMaxValueCount)
      throw_error(std::format("the document exceeds the limit of {} values", Json::kMaxValueCount));
    if (first_byte == '"' || first_byte == '\'') {
      copy_string();
    } else if (first_byte == '[' || first_byte == '{') {
      if (depth == Json::kMaxDepth)
        throw_error(std::format("nested deeper than the limit of {} levels", Json::kMaxDepth));
      copy_container(first_byte == '{', depth + 1);
    } else {
      copy_scalar();
    }
  }

  void copy_container(bool is_object, int depth) {
    const char closing_bracket = is_object ? '}' : ']';
    const std::size_t first_key_index = keys_.size();
    copy_byte();
    for (bool is_first_element = true; peek_token() != closing_bracket; is_first_element = false) {
      if (!is_first_element) {
        if (peek_token() != ',')
          throw_unexpected_token(is_object ? R"("," or "}")" : R"("," or "]")");
        ++offset_;
        if (peek_token() == closing_bracket) {
          has_syntax_extension_ = true;
          break;
        }
        output_text_ += ',';
      }
      if (is_object) copy_key(keys_.size() - first_key_index);
      copy_value(depth);
    }
    copy_byte();
    if (is_object) pop_unique_keys(first_key_index);
  }

  /// Copies a key and its colon, and appends the key to `keys_`.
  void copy_key(std::size_t member_index) {
    const char first_byte = peek_token();
    const std::size_t key_offset = offset_;
    const std::size_t output_offset = output_text_.size();
    if (first_byte == '"' || first_byte == '\'') {
      copy_string();
    } else if (const auto number = split_json_number(get_token());
               number && is_long_integer(*number)) {
      has_syntax_extension_ = true;  // It becomes a string, which is a valid key.
      copy_scalar();
    } else {
      throw_unexpected_token("a quoted key");
    }
    keys_.emplace_back(decode_key(output_offset), key_offset);
    if (member_index >= kMaxUnsaltedMemberCount) {
      // The suffix goes inside the quotes, and its first byte, kNodeStringEscape, must be escaped.
      output_text_.insert(output_text_.size() - 1,
                          "\\u0001" + make_salt_suffix(keys_.back().name).substr(1));
    }
    if (peek_token() != ':') throw_unexpected_token(R"(":")");
    copy_byte();
  }

  /// Returns the value of the string literal that extends from `output_offset` to the end of
  /// `output_text_`.
  [[nodiscard]] std::string decode_key(std::size_t output_offset) const {
    const std::string_view literal = std::string_view{output_text_}.substr(output_offset);
    if (!literal.contains('\\')) return std::string{literal.substr(1, literal.size() - 2)};
    g_autoptr(JsonNode) node = json_from_string(output_text_.c_str() + output_offset, nullptr);
    if (!node) throw_error("not valid JSON: the key is not valid UTF-8");
    return json_node_get_string(node);
  }

  /// Removes an object's keys from `keys_`, and throws if two are equal. json-glib would keep only
  /// the last value, and take linear time for each duplicate.
  void pop_unique_keys(std::size_t first_key_index) {
    const std::span object_keys = std::span{keys_}.subspan(first_key_index);
    std::ranges::sort(object_keys);
    const auto duplicate_key = std::ranges::adjacent_find(object_keys, {}, &Key::name);
    if (duplicate_key != object_keys.end()) {
      offset_ = duplicate_key[1].offset;
      throw_error("duplicate key " + quote_text(decode_node_string(duplicate_key->name)));
    }
    keys_.resize(first_key_index);
  }

  void copy_string() {
    const std::size_t output_offset = output_text_.size();
    if (const auto literal_size = copy_strict_string(text_.substr(offset_))) {
      offset_ += *literal_size;
      return;
    }
    has_syntax_extension_ = true;
    output_text_.resize(output_offset);
    const auto [literal, end_offset] = escape_string();
    if (!copy_strict_string(replace_unpaired_surrogates(literal))) {
      throw_error(
          R"(not valid JSON: the string has an invalid escape sequence; write a backslash as \\)");
    }
    offset_ = end_offset;
  }

  /// Copies the string literal at the start of `source`, and returns its size. Returns std::nullopt
  /// after copying a prefix of it if it is not strict JSON.
  std::optional<std::size_t> copy_strict_string(std::string_view source) {
    if (!source.starts_with('"')) return {};
    std::size_t copied_size = 0;
    for (std::size_t index = 1;
         (index = find_special_string_byte(source, index)) < source.size();) {
      if (source[index] == '"') {
        output_text_ += source.substr(copied_size, index + 1 - copied_size);
        return index + 1;
      }
      if (source[index] != '\\' || index + 1 == source.size()) return {};
      if (kJsonEscapeCodes.contains(source[index + 1])) {
        index += 2;
        continue;
      }
      const auto code_unit = parse_unicode_escape(source.substr(index));
      if (!code_unit || is_low_surrogate(*code_unit)) return {};
      if (*code_unit == 0 || *code_unit == kNodeStringEscape) {
        output_text_ += source.substr(copied_size, index - copied_size);
        write_node_string_escape(*code_unit == 0);
        copied_size = index + kUnicodeEscapeSize;
      }
      index += kUnicodeEscapeSize;
      if (is_high_surrogate(*code_unit)) {
        if (!is_low_surrogate(parse_unicode_escape(source.substr(index)).value_or(0))) return {};
        index += kUnicodeEscapeSize;
      }
    }
    return {};
  }

  /// Writes the sequence that encodes NUL if `is_nul`, or else kNodeStringEscape.
  void write_node_string_escape(bool is_nul) {
    if (is_nul && nul_policy_ == Json::NulPolicy::reject)
      throw_error("the string contains \\u0000, which is not allowed");
    output_text_ += is_nul ? "\\u00010" : "\\u00011";
  }

  /// Returns the string at `offset_` in double quotes and with control characters escaped, and the
  /// offset of its end in `text_`. Between single quotes, a backslash is an ordinary character.
  [[nodiscard]] std::pair<std::string, std::size_t> escape_string() const {
    const char quotation_mark = text_[offset_];
    std::string literal = "\"";
    for (std::size_t index = offset_ + 1; index < text_.size(); ++index) {
      const char byte = text_[index];
      if (byte == quotation_mark) return {std::move(literal) + '"', index + 1};
      if (byte == '\\' && quotation_mark == '"') {
        literal += text_.substr(index++, 2);
      } else if (g_ascii_iscntrl(byte) || byte == '\\' || byte == '"') {
        literal += std::format("\\u{:04x}", int{byte});
      } else {
        literal += byte;
      }
    }
    throw_error("not valid JSON: unterminated string");
  }

  /// Copies a number or a literal name such as `true`.
  void copy_scalar() {
    const std::string_view token = get_token();
    if (const auto number = split_json_number(token)) {
      copy_number(token, *number);
    } else if (token == "true" || token == "false" || token == "null") {
      output_text_ += token;
    } else if (token == "NaN" || token == "-NaN" || token == "Infinity" || token == "-Infinity") {
      has_syntax_extension_ = true;
      output_text_ += "null";
    } else {
      throw_unexpected_token("a value");
    }
    offset_ += token.size();
  }

  static bool is_long_integer(const JsonNumberText& number) {
    return number.integer_digits.size() >= kMinLongIntegerDigitCount && number.fraction.empty() &&
           number.exponent.empty();
  }

  void copy_number(std::string_view token, const JsonNumberText& number) {
    if (number.integer_digits.size() > 1 && number.integer_digits[0] == '0') {
      throw_error(std::format("the number {} has a leading zero; quote a time such as 01:30",
                              quote_text(token)));
    }
    if (is_long_integer(number)) {
      copy_long_integer(token);
      return;
    }

    const std::size_t output_offset = output_text_.size();
    if (number.integer_digits.empty() || number.fraction == ".") {
      has_syntax_extension_ = true;
      output_text_ += std::format("{}{}{}{}", number.sign,
                                  number.integer_digits.empty() ? "0" : number.integer_digits,
                                  number.fraction == "." ? ".0" : number.fraction, number.exponent);
    } else {
      output_text_ += token;
    }
    const bool can_overflow =
        !number.exponent.empty() || token.size() > std::numeric_limits<double>::max_exponent10;
    if (can_overflow && std::isinf(g_ascii_strtod(output_text_.c_str() + output_offset, nullptr)))
      throw_error(std::format("the number {} is too large for a double", quote_text(token)));
  }

  void copy_long_integer(std::string_view token) {
    std::int64_t value = 0;
    if (std::from_chars(token.begin(), token.end(), value).ec != std::errc{})
      has_syntax_extension_ = true;
    if (has_syntax_extension_) {
      output_text_.append("\"").append(token).append("\"");
    } else {
      has_unquoted_long_integer_ = true;
      output_text_ += token;
    }
  }

  std::string_view text_;
  Json::NulPolicy nul_policy_;
  /// Whether the document is known not to be strict JSON with int64 integers.
  bool has_syntax_extension_;
  bool has_unquoted_long_integer_ = false;
  std::size_t offset_ = 0;  ///< The current byte offset in `text_`.
  int value_count_ = 0;
  std::vector<Key> keys_;  ///< The keys of all open objects, outermost first.
  std::string output_text_;
};

}  // namespace

std::string normalize_json(std::string_view text, Json::NulPolicy nul_policy) {
  return JsonNormalizer{text, nul_policy}.normalize_document();
}

}  // namespace medit
