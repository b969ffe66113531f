#include "medit/util/json/json.h"

#include <json-glib/json-glib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "medit/util/error.h"
#include "medit/util/json/node_string.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

std::string_view get_json_type_name(Json::Type type) {
  constexpr std::array kTypeNames{"null",     "a boolean", "a number",
                                  "a string", "an array",  "an object"};
  return kTypeNames.at(std::to_underlying(type));
}

Json::Type get_json_type(JsonNode* node) {
  switch (json_node_get_value_type(node)) {
    case G_TYPE_INVALID:
      return Json::Type::null;
    case G_TYPE_BOOLEAN:
      return Json::Type::boolean;
    case G_TYPE_INT64:
    case G_TYPE_DOUBLE:
      return Json::Type::number;
    case G_TYPE_STRING:
      return Json::Type::string;
    default:
      return JSON_NODE_HOLDS_ARRAY(node) ? Json::Type::array : Json::Type::object;
  }
}

bool is_matching_member_name(std::string_view encoded_name, std::string_view name) {
  // Trimming and decoding never lengthen a name.
  if (encoded_name.size() < name.size()) return false;
  return encoded_name.contains(kNodeStringEscape)
             ? is_text_equal_icase(trim_whitespace(decode_node_string(encoded_name)), name)
             : is_text_equal_icase(trim_whitespace(encoded_name), name);
}

/// Calls `on_member(encoded_name, member_node)` for each member of `object_node`, in insertion
/// order.
template <typename Visitor>
void visit_members(JsonNode* object_node, const Visitor& on_member) {
  JsonObjectIter iterator;
  json_object_iter_init_ordered(&iterator, json_node_get_object(object_node));
  const char* encoded_name = nullptr;
  JsonNode* member_node = nullptr;
  while (json_object_iter_next_ordered(&iterator, &encoded_name, &member_node))
    on_member(encoded_name, member_node);
}

JsonNode* make_object_node() {
  JsonNode* node = json_node_new(JSON_NODE_OBJECT);
  json_node_take_object(node, json_object_new());
  return node;
}

/// Replaces each NUL and each invalid UTF-8 byte of `text` with U+FFFD, and encodes the result.
std::string to_valid_node_string(std::string_view text) {
  if (text.empty()) return {};
  g_autofree char* valid_text = g_utf8_make_valid(text.data(), static_cast<gssize>(text.size()));
  const std::string_view valid_text_view{valid_text};
  return valid_text_view.contains(kNodeStringEscape) ? encode_node_string(valid_text_view)
                                                     : std::string{valid_text_view};
}

}  // namespace

Json::Json(JsonNode* node) : node_{node}, type_{node ? get_json_type(node) : Type::null} {}

Json::Json(const Json& other)
    : node_{other.node_ ? json_node_ref(other.node_) : nullptr}, type_{other.type_} {}

Json& Json::operator=(Json&& other) noexcept {
  Json moved_value{std::move(other)};
  std::swap(node_, moved_value.node_);
  std::swap(type_, moved_value.type_);
  return *this;
}

Json::~Json() {
  if (node_) json_node_unref(node_);
}

JsonNode* Json::release_node() {
  type_ = Type::null;
  return node_ ? std::exchange(node_, nullptr) : json_node_new(JSON_NODE_NULL);
}

Json Json::make_string(std::string_view text) {
  return Json{json_node_init_string(json_node_alloc(), to_valid_node_string(text).c_str())};
}

Json Json::make_number(double value) {
  return Json{json_node_init_double(json_node_alloc(), value)};
}

Json Json::make_integer(std::int64_t value) {
  return Json{json_node_init_int(json_node_alloc(), value)};
}

Json Json::make_boolean(bool value) {
  return Json{json_node_init_boolean(json_node_alloc(), value)};
}

Json Json::make_array(std::vector<Json> elements) {
  JsonArray* array = json_array_sized_new(elements.size());
  for (Json& element : elements) json_array_add_element(array, element.release_node());
  JsonNode* node = json_node_new(JSON_NODE_ARRAY);
  json_node_take_array(node, array);
  return Json{node};
}

Json Json::make_string_array(const std::vector<std::string>& strings) {
  std::vector<Json> elements;
  elements.reserve(strings.size());
  std::ranges::transform(strings, std::back_inserter(elements), make_string);
  return make_array(std::move(elements));
}

Json Json::make_object(std::initializer_list<std::pair<const char*, Json>> members) {
  Json object{make_object_node()};
  for (const auto& [name, value] : members) object.append_member(name, value);
  return object;
}

Json Json::from_members(Members members) {
  Json object{make_object_node()};
  for (auto& [name, value] : members) object.append_member(name, std::move(value));
  return object;
}

void Json::append_member(std::string_view name, Json value) {
  JsonObject* object = json_node_get_object(node_);
  std::string encoded_name = encode_node_string(name);
  if (json_object_get_size(object) >= kMaxUnsaltedMemberCount)
    encoded_name += make_salt_suffix(encoded_name);
  if (json_object_has_member(object, encoded_name.c_str())) {
    encoded_name += {kNodeStringEscape, kNodeStringSuffixMarker};
    encoded_name += std::to_string(json_object_get_size(object));
  }
  json_object_set_member(object, encoded_name.c_str(), value.release_node());
}

std::string_view Json::get_type_name() const { return get_json_type_name(type_); }

void Json::require_type(Type expected_type) const {
  if (has_type(expected_type)) return;
  throw Error{ErrorCode::invalid_data, "expected {}, not {}", get_json_type_name(expected_type),
              get_type_name()};
}

bool Json::get_boolean() const {
  require_type(Type::boolean);
  return json_node_get_boolean(node_);
}

double Json::get_number() const {
  require_type(Type::number);
  const double value = json_node_get_double(node_);
  if (!std::isfinite(value))
    throw Error{ErrorCode::invalid_data, "expected a finite number, not {}", format_number(value)};
  return value;
}

std::string Json::get_string() const {
  require_type(Type::string);
  return decode_node_string(json_node_get_string(node_));
}

std::vector<Json> Json::get_elements() const {
  require_type(Type::array);
  JsonArray* array = json_node_get_array(node_);
  const guint element_count = json_array_get_length(array);
  std::vector<Json> elements;
  elements.reserve(element_count);
  for (guint index = 0; index < element_count; ++index)
    elements.push_back(Json{json_node_ref(json_array_get_element(array, index))});
  return elements;
}

Json::Members Json::get_members() const {
  require_type(Type::object);
  Members members;
  members.reserve(json_object_get_size(json_node_get_object(node_)));
  visit_members(node_, [&](const char* encoded_name, JsonNode* member_node) {
    members.emplace_back(decode_node_string(encoded_name), Json{json_node_ref(member_node)});
  });
  return members;
}

std::optional<Json> Json::find(std::string_view name) const {
  require_type(Type::object);
  JsonObject* object = json_node_get_object(node_);
  JsonObjectIter iterator;
  json_object_iter_init_ordered(&iterator, object);
  std::optional<Json> member;
  // The iterator hashes each name for which a node is requested, so only names are requested.
  for (const char* encoded_name = nullptr;
       json_object_iter_next_ordered(&iterator, &encoded_name, nullptr);) {
    if (!is_matching_member_name(encoded_name, name)) continue;
    JsonNode* member_node = json_object_get_member(object, encoded_name);
    if (json_node_is_null(member_node)) continue;
    if (member) throw Error{ErrorCode::invalid_data, "duplicate key \"{}\"", name};
    member = Json{json_node_ref(member_node)};
  }
  return member;
}

Json Json::at(std::string_view name) const {
  if (auto member = find(name)) return *std::move(member);
  throw Error{ErrorCode::invalid_data, "\"{}\" is missing", name};
}

std::optional<Json> Json::find_nested_member(std::string_view path) const {
  if (!has_type(Type::object)) return {};
  const std::size_t slash_index = path.find('/');
  auto member = find(path.substr(0, slash_index));
  if (!member || slash_index == std::string_view::npos) return member;
  return member->find_nested_member(path.substr(slash_index + 1));
}

std::string Json::get_identifier(std::string_view name) const {
  const auto member = find(name);
  if (!member) return "";
  if (member->has_type(Type::string)) return std::string{trim_whitespace(member->get_string())};
  if (!member->has_type(Type::number)) {
    throw Error{ErrorCode::invalid_data, "\"{}\": expected a string or a number, not {}", name,
                member->get_type_name()};
  }
  // A data frame writes the integer 1 as 1.0 if its column has a missing value.
  return json_node_get_value_type(member->node_) == G_TYPE_DOUBLE
             ? format_number(member->get_number())
             : member->serialize();
}

std::vector<std::string> Json::get_identifiers(const std::vector<std::string>& names) const {
  std::vector<std::string> identifiers;
  identifiers.reserve(names.size());
  for (const std::string& name : names) identifiers.push_back(get_identifier(name));
  return identifiers;
}

Json Json::copy_without_members(std::initializer_list<std::string_view> names) const {
  require_type(Type::object);
  Json object_copy{make_object_node()};
  visit_members(node_, [&](const char* encoded_name, JsonNode* member_node) {
    if (std::ranges::any_of(names, std::bind_front(is_matching_member_name, encoded_name))) return;
    json_object_set_member(json_node_get_object(object_copy.node_), encoded_name,
                           json_node_ref(member_node));
  });
  return object_copy;
}

void Json::set_member(std::string_view name, Json value) {
  require_type(Type::object);
  JsonObject* object = json_node_get_object(node_);
  std::string encoded_name = to_valid_node_string(name);
  if (!json_object_has_member(object, encoded_name.c_str())) {
    std::string salted_name = encoded_name + make_salt_suffix(encoded_name);
    if (json_object_get_size(object) >= kMaxUnsaltedMemberCount ||
        json_object_has_member(object, salted_name.c_str()))
      encoded_name = std::move(salted_name);
  }
  // json_object_set_member() leaks the reference if the member is already that node.
  if (value.node_ && json_object_get_member(object, encoded_name.c_str()) == value.node_) return;
  json_object_set_member(object, encoded_name.c_str(), value.release_node());
}

void Json::add_missing_members(const Json& source) {
  require_type(Type::object);
  source.require_type(Type::object);
  const auto normalize_name = [](const char* encoded_name) {
    return to_lowercase(trim_whitespace(decode_node_string(encoded_name)));
  };
  std::set<std::string> existing_names;
  visit_members(node_, [&](const char* encoded_name, JsonNode* /*member_node*/) {
    existing_names.insert(normalize_name(encoded_name));
  });
  visit_members(source.node_, [&](const char* encoded_name, JsonNode* member_node) {
    if (existing_names.contains(normalize_name(encoded_name))) return;
    json_object_set_member(json_node_get_object(node_), encoded_name, json_node_ref(member_node));
  });
}

}  // namespace medit
