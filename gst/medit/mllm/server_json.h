#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "medit/util/json/json.h"

/// Lenient accessors for JSON from a server, whose members may be absent or have any type.
namespace medit {

/// Parses JSON from a server. Invalid UTF-8 and \u0000 escapes in `json_text` are replaced with
/// U+FFFD.
[[nodiscard]] Json parse_server_json(const std::string& json_text);
/// Returns the string or serialized number at `member_path` in `object`, or "" if there is neither.
[[nodiscard]] std::string get_json_string(const Json& object, std::string_view member_path);
/// Returns the elements of the array at `member_path` in `object`, or none if there is no array.
[[nodiscard]] std::vector<Json> get_json_array(const Json& object, std::string_view member_path);
/// Returns the number at `member_path` in `object`, if any, clamped to [0, 1e15].
[[nodiscard]] std::optional<std::int64_t> find_json_count(const Json& object,
                                                          std::string_view member_path);

}  // namespace medit
