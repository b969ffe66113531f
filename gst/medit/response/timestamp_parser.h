#pragma once

#include "medit/response/cut_candidates.h"

namespace medit {

/// A timestamp parsed from a response. The syntax is more lenient than that of a cut list.
struct ParsedTimestamp {
  Time time{};
  /// Whether the text has a unit, a colon or a fraction, and is therefore unlikely to be a count.
  bool has_time_notation = false;
  std::string_view fixup;
};

/// Parses a timestamp and its unit at the start of `text`, and advances `text` past them. Returns
/// nullopt and leaves `text` unchanged if it does not start with a timestamp.
[[nodiscard]] std::optional<ParsedTimestamp> consume_timestamp(std::string_view& text);

/// Parses all of `text` as one timestamp, which may be negative. Returns nullopt on failure.
[[nodiscard]] std::optional<ParsedTimestamp> parse_timestamp(std::string_view text);

/// Advances `text` past its leading alphabetic ASCII characters, and returns them in lowercase.
[[nodiscard]] std::string consume_word(std::string_view& text);

}  // namespace medit
