#pragma once

#include <glib.h>

#include <string>
#include <string_view>

#include "medit/util/strings.h"

/// The encoding of strings and member names in a JsonNode. json-glib stores C strings, which cannot
/// contain NUL, and keeps names in a hash table. So kNodeStringEscape starts a two-byte sequence:
/// with '0' it encodes NUL, with '1' it encodes itself, and with '#' it starts a suffix that is not
/// decoded. A suffix makes a duplicate name unique, or salts the hash of a name.
namespace medit {

inline constexpr char kNodeStringEscape = '\x01';
inline constexpr char kNodeStringSuffixMarker = '#';

/// The maximum number of members of an object that have unsalted names; later members are salted.
/// json-glib hashes names with g_str_hash(), whose collisions are predictable and make insertion
/// quadratic: 32,768 names take 15 s.
inline constexpr std::size_t kMaxUnsaltedMemberCount = 64;

/// Returns a suffix for `encoded_name` that is constant within the process, but unpredictable.
[[nodiscard]] inline std::string make_salt_suffix(const std::string& encoded_name) {
  constexpr std::size_t kDigitCount = 8;
  static const std::string kSalt = std::to_string(g_random_int());
  return std::string{kNodeStringEscape, kNodeStringSuffixMarker} +
         compute_digest(kSalt + encoded_name, kDigitCount);
}

[[nodiscard]] inline std::string encode_node_string(std::string_view text) {
  std::string encoded_text;
  encoded_text.reserve(text.size());
  for (const char byte : text) {
    if (byte == '\0' || byte == kNodeStringEscape) {
      encoded_text += {kNodeStringEscape, static_cast<char>('0' + byte)};
    } else {
      encoded_text += byte;
    }
  }
  return encoded_text;
}

[[nodiscard]] inline std::string decode_node_string(std::string_view encoded_text) {
  std::string text;
  for (;;) {
    const std::size_t escape_index = encoded_text.find(kNodeStringEscape);
    text += encoded_text.substr(0, escape_index);
    if (escape_index == std::string_view::npos) return text;
    const char escape_code = encoded_text[escape_index + 1];
    if (escape_code == kNodeStringSuffixMarker) return text;
    text += static_cast<char>(escape_code - '0');
    encoded_text.remove_prefix(escape_index + 2);
  }
}

}  // namespace medit
