#pragma once

#include <optional>
#include <string_view>

#include "medit/gstutil/gst_ref.h"

/// Typed accessors for the fields of fixed caps.
namespace medit {

/// Returns the first structure of `caps`, which own it.
[[nodiscard]] inline const GstStructure* get_structure(const Caps& caps) {
  return gst_caps_get_structure(caps.get(), 0);
}

[[nodiscard]] inline std::string_view get_media_type(const Caps& caps) {
  return gst_structure_get_name(get_structure(caps));
}

/// Returns the value of the field `field_name`, or an empty string if `caps` have no such field.
[[nodiscard]] inline std::string_view get_string_field(const Caps& caps, const char* field_name) {
  const char* value = gst_structure_get_string(get_structure(caps), field_name);
  return value ? value : "";
}

/// Returns the value of the field `field_name`, or 0 if `caps` have no such field.
[[nodiscard]] inline int get_int_field(const Caps& caps, const char* field_name) {
  int value = 0;
  gst_structure_get_int(get_structure(caps), field_name, &value);
  return value;
}

/// Returns the `codec_data` buffer, which `caps` own, or null if they have none.
[[nodiscard]] inline GstBuffer* get_codec_data(const Caps& caps) {
  const GValue* value = gst_structure_get_value(get_structure(caps), "codec_data");
  return value && GST_VALUE_HOLDS_BUFFER(value) ? gst_value_get_buffer(value) : nullptr;
}

/// Copies each field in `field_names` that is present in `source_caps` to `destination_caps`.
inline void copy_fields(const Caps& source_caps, std::initializer_list<const char*> field_names,
                        Caps& destination_caps) {
  for (const char* field_name : field_names) {
    const GValue* value = gst_structure_get_value(get_structure(source_caps), field_name);
    if (value) gst_caps_set_value(destination_caps.make_writable(), field_name, value);
  }
}

inline void set_field(Caps& caps, const char* field_name, const std::string& value) {
  gst_caps_set_simple(caps.make_writable(), field_name, G_TYPE_STRING, value.c_str(), nullptr);
}

inline void remove_field(Caps& caps, const char* field_name) {
  gst_structure_remove_field(gst_caps_get_structure(caps.make_writable(), 0), field_name);
}

inline void set_codec_data(Caps& caps, ByteView codec_data) {
  gst_caps_set_simple(caps.make_writable(), "codec_data", GST_TYPE_BUFFER,
                      make_buffer(codec_data).get(), nullptr);
}

[[nodiscard]] inline Caps parse_caps(const char* caps_string) {
  return Caps{gst_caps_from_string(caps_string)};
}

[[nodiscard]] inline bool can_intersect_caps(const Caps& caps, const char* caps_string) {
  return gst_caps_can_intersect(caps.get(), parse_caps(caps_string).get());
}

}  // namespace medit
