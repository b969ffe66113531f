#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Declared as in json-glib, so that users of this header do not need its include path.
using JsonNode = struct _JsonNode;

namespace medit {

/// A reference to a json-glib JsonNode, with typed accessors that never coerce: reading a value as
/// another type throws ErrorCode::invalid_data. Copies of an object share its members.
///
/// Several threads may read and copy a value, and insert it into other arrays and objects, as long
/// as none of them modifies it.
class Json {
 public:
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  /// Whether parse() accepts \u0000 in a string. A NUL would truncate a path or a property value.
  enum class NulPolicy : std::uint8_t { reject, allow };
  using Members = std::vector<std::pair<std::string, Json>>;

  static constexpr int kMaxDepth = 64;
  static constexpr int kMaxValueCount = 1'000'000;

  /// Parses exactly one array or object, in the syntax that normalize_json() describes. An error
  /// message starts with "line N: ".
  [[nodiscard]] static Json parse(std::string_view text, NulPolicy nul_policy = NulPolicy::reject);

  [[nodiscard]] static Json make_null() { return Json{nullptr}; }
  /// Makes a string value from `text`, with each NUL and each invalid UTF-8 byte replaced by
  /// U+FFFD.
  [[nodiscard]] static Json make_string(std::string_view text);
  [[nodiscard]] static Json make_number(double value);
  [[nodiscard]] static Json make_integer(std::int64_t value);
  [[nodiscard]] static Json make_count(std::size_t count) {
    return make_integer(static_cast<std::int64_t>(count));
  }
  [[nodiscard]] static Json make_boolean(bool value);
  [[nodiscard]] static Json make_array(std::vector<Json> elements);
  [[nodiscard]] static Json make_string_array(const std::vector<std::string>& strings);
  [[nodiscard]] static Json make_object(
      std::initializer_list<std::pair<const char*, Json>> members);
  /// Makes an object that keeps all of `members`, in order. If two have the same name, as two
  /// columns of a CSV file can, find() throws for that name.
  [[nodiscard]] static Json from_members(Members members);

  Json(const Json& other);
  /// Takes the node of `other`, and leaves `other` null.
  Json(Json&& other) noexcept
      : node_{std::exchange(other.node_, nullptr)}, type_{std::exchange(other.type_, Type::null)} {}
  Json& operator=(const Json& other) { return *this = Json{other}; }
  Json& operator=(Json&& other) noexcept;
  ~Json();

  [[nodiscard]] Type get_type() const { return type_; }
  [[nodiscard]] bool has_type(Type expected_type) const { return type_ == expected_type; }
  /// Returns the type's name with its article, such as "an array", for error messages.
  [[nodiscard]] std::string_view get_type_name() const;

  [[nodiscard]] bool get_boolean() const;
  /// Returns the numeric value. Throws if it is infinite or NaN.
  [[nodiscard]] double get_number() const;
  [[nodiscard]] std::string get_string() const;

  [[nodiscard]] std::vector<Json> get_elements() const;
  /// Returns the members in insertion order.
  [[nodiscard]] Members get_members() const;
  /// Returns the member whose trimmed name equals `name`, ignoring ASCII case. A null member counts
  /// as absent. Throws if several members match.
  [[nodiscard]] std::optional<Json> find(std::string_view name) const;
  /// Returns the member that find() returns, and throws if there is none.
  [[nodiscard]] Json at(std::string_view name) const;
  /// Applies find() to each component of a `path` such as "metadata/medit". Returns std::nullopt if
  /// a value on the path is not an object.
  [[nodiscard]] std::optional<Json> find_nested_member(std::string_view path) const;

  /// Returns the member `name`, an identifier that is stored as a string or as a number, as trimmed
  /// text. Returns an empty string if the member is absent.
  [[nodiscard]] std::string get_identifier(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> get_identifiers(
      const std::vector<std::string>& names) const;
  /// Returns a shallow copy of an object without the members that match `names`, as in find().
  [[nodiscard]] Json copy_without_members(std::initializer_list<std::string_view> names) const;

  /// Replaces the member that has exactly this `name`, or else appends one.
  void set_member(std::string_view name, Json value);
  /// Appends each member of `source` whose name, compared as in find(), this object lacks.
  void add_missing_members(const Json& source);

  /// Returns the JSON text. In the outermost `multiline_depth` levels of nesting, each value is on
  /// its own line, indented by `indent_width` spaces plus two for each level. Stored keys are
  /// hashed from this text, so its format must not change.
  [[nodiscard]] std::string serialize(int multiline_depth = 0, int indent_width = 0) const;

 private:
  /// Takes ownership of one reference to `node`, which may be nullptr.
  explicit Json(JsonNode* node);
  /// Transfers the reference to the caller, and leaves this value null.
  [[nodiscard]] JsonNode* release_node();
  void require_type(Type expected_type) const;
  void append_member(std::string_view name, Json value);

  // JsonNode's reference count is atomic, but those of JsonObject, JsonArray and JsonValue are not.
  // Each of them therefore belongs to exactly one node, and only nodes are shared: never call
  // json_node_copy() or json_node_dup_*(). A shared node's parent pointer is not valid.
  JsonNode* node_;  ///< The owned node, which may be nullptr if `type_` is Type::null.
  Type type_;
};

}  // namespace medit
