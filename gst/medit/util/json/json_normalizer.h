#pragma once

#include <string>
#include <string_view>

#include "medit/util/json/json.h"

namespace medit {

/// Validates `text` and returns it as strict JSON without whitespace, which json-glib 1.6 to 1.10
/// parse identically. Strings are in the encoding of node_string.h.
///
/// It accepts these extensions: a byte order mark, comments, Markdown fence lines, trailing commas,
/// single-quoted strings, control characters in strings, unpaired surrogates (as U+FFFD), a decimal
/// point without a digit beside it, NaN and Infinity (as null), and integers beyond int64. In a
/// document that uses any extension, each integer of 19 or more digits becomes a string, because
/// rounding would corrupt a seed or an identifier.
///
/// It throws ErrorCode::invalid_data, with the line and column, on a syntax error and on all input
/// that json-glib would crash on or misread: nesting beyond Json::kMaxDepth, more than
/// Json::kMaxValueCount values, no document or several, a leading zero, a number beyond the range
/// of a double, an unknown escape sequence, a duplicate key, and \u0000 unless `nul_policy` allows
/// it. The caller must check that the result is valid UTF-8.
[[nodiscard]] std::string normalize_json(std::string_view text, Json::NulPolicy nul_policy);

}  // namespace medit
