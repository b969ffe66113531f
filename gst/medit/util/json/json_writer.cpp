// JsonGenerator is not used: it writes 0.1 as 0.10000000000000001, and its text differs between
// json-glib versions, whereas stored keys are hashed from this text.

#include <json-glib/json-glib.h>

#include <cmath>
#include <format>

#include "medit/util/error.h"
#include "medit/util/json/json.h"
#include "medit/util/json/node_string.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

void write_json_string(std::string& output_text, std::string_view encoded_text) {
  constexpr std::string_view kEscapedBytes = "\"\\\n\r\t";
  constexpr std::string_view kEscapeCodes = R"("\nrt)";
  output_text += '"';
  for (const char byte : decode_node_string(encoded_text)) {
    if (byte != '"' && byte != '\\' && static_cast<unsigned char>(byte) >= ' ') {
      output_text += byte;
    } else if (const auto index = kEscapedBytes.find(byte); index != std::string_view::npos) {
      output_text += {'\\', kEscapeCodes[index]};
    } else {
      output_text += std::format("\\u{:04x}", int{byte});
    }
  }
  output_text += '"';
}

/// Appends ".0" to an integral `value`, so that all values of a column have the same type.
void write_json_double(std::string& output_text, double value) {
  const std::string text = format_number(value);
  if (!std::isfinite(value))
    throw Error{ErrorCode::invalid_data, "expected a finite number, not {}", text};
  output_text += text;
  if (!text.contains('.') && !text.contains('e')) output_text += ".0";
}

void write_json_node(std::string& output_text, JsonNode* node, int multiline_depth,
                     int indent_width);

void write_json_container(std::string& output_text, JsonNode* node, int multiline_depth,
                          int indent_width) {
  const bool is_multiline = multiline_depth > 0;
  const bool is_array = JSON_NODE_HOLDS_ARRAY(node);
  std::size_t value_count = 0;
  const auto write_newline = [&](int space_count) {
    output_text.append("\n").append(space_count, ' ');
  };
  const auto write_separator = [&] {
    if (value_count++ > 0) output_text += is_multiline ? "," : ", ";
    if (is_multiline) write_newline(indent_width + 2);
  };

  output_text += is_array ? '[' : '{';
  if (is_array) {
    JsonArray* array = json_node_get_array(node);
    for (guint index = 0; index < json_array_get_length(array); ++index) {
      write_separator();
      write_json_node(output_text, json_array_get_element(array, index), multiline_depth - 1,
                      indent_width + 2);
    }
  } else {
    JsonObjectIter iterator;
    json_object_iter_init_ordered(&iterator, json_node_get_object(node));
    const char* encoded_name = nullptr;
    JsonNode* member_node = nullptr;
    while (json_object_iter_next_ordered(&iterator, &encoded_name, &member_node)) {
      write_separator();
      write_json_string(output_text, encoded_name);
      output_text += ": ";
      write_json_node(output_text, member_node, multiline_depth - 1, indent_width + 2);
    }
  }
  if (value_count > 0 && is_multiline) write_newline(indent_width);
  output_text += is_array ? ']' : '}';
}

void write_json_node(std::string& output_text, JsonNode* node, int multiline_depth,
                     int indent_width) {
  switch (json_node_get_value_type(node)) {
    case G_TYPE_INVALID:
      output_text += "null";
      break;
    case G_TYPE_BOOLEAN:
      output_text += json_node_get_boolean(node) ? "true" : "false";
      break;
    case G_TYPE_INT64:
      output_text += std::to_string(json_node_get_int(node));
      break;
    case G_TYPE_DOUBLE:
      write_json_double(output_text, json_node_get_double(node));
      break;
    case G_TYPE_STRING:
      write_json_string(output_text, json_node_get_string(node));
      break;
    default:
      write_json_container(output_text, node, multiline_depth, indent_width);
  }
}

}  // namespace

std::string Json::serialize(int multiline_depth, int indent_width) const {
  if (has_type(Type::null)) return "null";
  std::string output_text;
  write_json_node(output_text, node_, multiline_depth, indent_width);
  return output_text;
}

}  // namespace medit
