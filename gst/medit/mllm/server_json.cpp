#include "medit/mllm/server_json.h"

#include <algorithm>

#include "medit/util/strings.h"

namespace medit {

Json parse_server_json(const std::string& json_text) {
  const bool has_nul = json_text.contains("\\u0000");
  return Json::parse(
      Json::make_string(has_nul ? regex_replace_icase(json_text, R"(\\u0000)", R"(\\ufffd)")
                                : json_text)
          .get_string());
}

std::string get_json_string(const Json& object, std::string_view member_path) {
  const auto value = object.find_nested_member(member_path);
  if (value && value->has_type(Json::Type::number)) return value->serialize();
  return value && value->has_type(Json::Type::string) ? value->get_string() : "";
}

std::vector<Json> get_json_array(const Json& object, std::string_view member_path) {
  const auto value = object.find_nested_member(member_path);
  return value && value->has_type(Json::Type::array) ? value->get_elements() : std::vector<Json>{};
}

std::optional<std::int64_t> find_json_count(const Json& object, std::string_view member_path) {
  const auto value = object.find_nested_member(member_path);
  if (!value || !value->has_type(Json::Type::number)) return {};
  return static_cast<std::int64_t>(std::clamp(value->get_number(), 0.0, 1e15));
}

}  // namespace medit
