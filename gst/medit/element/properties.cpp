#include "medit/element/properties.h"

#include <algorithm>
#include <format>

#include "medit/gstutil/elements.h"
#include "medit/timeline/time_spec.h"

namespace medit {
namespace {

/// Combines lambdas into one overload set for std::visit().
template <typename... Visitors>
struct Overloaded : Visitors... {  // NOLINT(misc-multiple-inheritance): the bases are lambdas.
  using Visitors::operator()...;
};

GParamSpec* make_param_spec(const OptionSpec& spec) {
  const char* property_name = spec.name;
  return std::visit(
      Overloaded{
          [&](const std::string*) {
            return g_param_spec_string(property_name, property_name, spec.help_text, nullptr,
                                       kPropertyFlags);
          },
          [&](const bool* default_value_pointer) {
            return g_param_spec_boolean(property_name, property_name, spec.help_text,
                                        *default_value_pointer, kPropertyFlags);
          },
          [&](const int* default_value_pointer) {
            const int min_value =
                std::min(*default_value_pointer, static_cast<int>(spec.min_value));
            return g_param_spec_int(property_name, property_name, spec.help_text, min_value,
                                    static_cast<int>(spec.max_value), *default_value_pointer,
                                    kPropertyFlags);
          },
          [&](const double* default_value_pointer) {
            return g_param_spec_double(property_name, property_name, spec.help_text,
                                       std::min(*default_value_pointer, spec.min_value),
                                       spec.max_value, *default_value_pointer, kPropertyFlags);
          },
          [&](const Time* default_value_pointer) {
            const char* help_text =
                g_intern_string(std::format("{}, in nanoseconds", spec.help_text).c_str());
            const Time min_value = std::min(*default_value_pointer, from_seconds(spec.min_value));
            return g_param_spec_uint64(property_name, property_name, help_text,
                                       to_clock_time(min_value),
                                       to_clock_time(from_seconds(spec.max_value)),
                                       to_clock_time(*default_value_pointer), kPropertyFlags);
          }},
      spec.value_pointer);
}

}  // namespace

void install_properties(GObjectClass* object_class, const OptionSpecs& specs) {
  guint property_id = 0;
  for (const OptionSpec& spec : specs)
    g_object_class_install_property(object_class, ++property_id, make_param_spec(spec));
}

void set_option_value(const OptionSpec& spec, const GValue* value) {
  std::visit(
      Overloaded{
          [&](std::string* string_pointer) {
            *string_pointer = take_string(g_value_dup_string(value));
          },
          [&](bool* bool_pointer) { *bool_pointer = g_value_get_boolean(value); },
          [&](int* number_pointer) { *number_pointer = g_value_get_int(value); },
          [&](double* number_pointer) { *number_pointer = g_value_get_double(value); },
          [&](Time* time_pointer) { *time_pointer = from_clock_time(g_value_get_uint64(value)); }},
      spec.value_pointer);
}

void get_option_value(const OptionSpec& spec, GValue* value) {
  std::visit(
      Overloaded{[&](const std::string* string_pointer) {
                   g_value_set_string(value,
                                      string_pointer->empty() ? nullptr : string_pointer->c_str());
                 },
                 [&](const bool* bool_pointer) { g_value_set_boolean(value, *bool_pointer); },
                 [&](const int* number_pointer) { g_value_set_int(value, *number_pointer); },
                 [&](const double* number_pointer) { g_value_set_double(value, *number_pointer); },
                 [&](const Time* time_pointer) {
                   g_value_set_uint64(value, to_clock_time(*time_pointer));
                 }},
      spec.value_pointer);
}

}  // namespace medit
