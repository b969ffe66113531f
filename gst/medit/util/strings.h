#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace medit {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Returns `text` without leading and trailing spaces, tabs, CRs and LFs.
[[nodiscard]] std::string_view trim_whitespace(std::string_view text);
/// Returns `text` with its ASCII characters converted to lower case.
[[nodiscard]] std::string to_lowercase(std::string_view text);
[[nodiscard]] bool is_text_equal_icase(std::string_view first_text, std::string_view second_text);
/// Splits `text` at each character that is in `separators`. Empty fields are included.
[[nodiscard]] std::vector<std::string_view> split_string(std::string_view text,
                                                         std::string_view separators);
/// Splits `text` into lines that are terminated by LF, CRLF or CR.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);
/// Removes the first line and its terminator from `text`, and returns the line.
std::string_view consume_line(std::string_view& text);
/// Searches `text` for the case-insensitive Perl-style `pattern`. Returns the full match followed
/// by its capture groups, or an empty vector if there is no match. Matching is bytewise: \s, \w and
/// [:cntrl:] match some bytes of multi-byte UTF-8 sequences, so a group must not end with one of
/// those classes.
[[nodiscard]] std::vector<std::string> regex_search_icase(const char* pattern,
                                                          std::string_view text);
/// Replaces every match of `pattern`, as for regex_search_icase(), in `text` with `replacement`.
[[nodiscard]] std::string regex_replace_icase(std::string_view text, const char* pattern,
                                              const char* replacement);
/// Formats user input for a message: `text` is quoted and truncated to 60 bytes, and its control
/// characters are replaced with spaces.
[[nodiscard]] std::string quote_text(std::string_view text);

/// Returns the shortest text that parses back to `value`, in fixed notation for magnitudes in
/// [1e-4, 1e16). Stored keys are hashed from this text; std::format alone would write 1e+05.
[[nodiscard]] std::string format_number(double value);
/// Returns `count` and the singular or plural of `noun`: "1 cut", "2 cuts".
[[nodiscard]] std::string format_count(std::size_t count, std::string_view noun);
/// Returns the first `digit_count` hexadecimal digits of the SHA-256 hash of `text`.
[[nodiscard]] std::string compute_digest(std::string_view text, std::size_t digit_count);

/// Throws an error with the line number if `text` is not valid UTF-8.
void validate_utf8(std::string_view text);

}  // namespace medit
