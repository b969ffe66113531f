#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "medit/gstutil/caps.h"
#include "medit/util/strings.h"
#include "support/check.h"

namespace medit {
namespace {

constexpr std::array kElementNames{"meditsplice",    "meditsrc",      "meditsrcbin",
                                   "meditsamplesrc", "meditmllmsink", "meditlivesrc"};

Element create_element(const char* element_name) {
  return Element::ref(gst_element_factory_make(element_name, nullptr));
}

/// Returns the properties of `element`, sorted by name, excluding those inherited from GStreamer's
/// base classes.
std::vector<GParamSpec*> list_medit_properties(const Element& element) {
  guint property_count = 0;
  g_autofree GParamSpec** all_properties =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element.get()), &property_count);
  std::vector<GParamSpec*> medit_properties;
  std::copy_if(all_properties, all_properties + property_count,
               std::back_inserter(medit_properties), [](GParamSpec* param_spec) {
                 return g_str_has_prefix(g_type_name(param_spec->owner_type), "GstMedit");
               });
  std::ranges::sort(medit_properties, {},
                    [](GParamSpec* param_spec) { return std::string_view{param_spec->name}; });
  return medit_properties;
}

std::string format_allowed_values(GParamSpec* param_spec) {
  const auto format_range = [](const auto* typed_spec) {
    return std::format("{} to {}", typed_spec->minimum, typed_spec->maximum);
  };
  if (G_IS_PARAM_SPEC_INT(param_spec)) return format_range(G_PARAM_SPEC_INT(param_spec));
  if (G_IS_PARAM_SPEC_UINT64(param_spec)) return format_range(G_PARAM_SPEC_UINT64(param_spec));
  if (G_IS_PARAM_SPEC_DOUBLE(param_spec)) {
    return std::format("real, {} to {}", format_number(G_PARAM_SPEC_DOUBLE(param_spec)->minimum),
                       format_number(G_PARAM_SPEC_DOUBLE(param_spec)->maximum));
  }
  if (!G_IS_PARAM_SPEC_ENUM(param_spec))
    return G_IS_PARAM_SPEC_BOOLEAN(param_spec) ? "boolean" : "text";
  std::vector<std::string> enum_nicks;
  for (const GEnumValue* value = G_PARAM_SPEC_ENUM(param_spec)->enum_class->values;
       value->value_nick; ++value)
    enum_nicks.emplace_back(value->value_nick);
  return test::join_strings(enum_nicks, ", ");
}

std::string format_default_value(GParamSpec* param_spec) {
  return G_IS_PARAM_SPEC_STRING(param_spec)
             ? ""
             : take_string(gst_value_serialize(g_param_spec_get_default_value(param_spec)));
}

std::string format_pad_table(const Element& element) {
  constexpr std::array kPresenceNames{"always", "sometimes", "on request"};
  std::string table_text = "| Pad | Presence | Media |\n|---|---|---|\n";
  for (const GList* template_node = gst_element_get_pad_template_list(element.get()); template_node;
       template_node = template_node->next) {
    const auto* pad_template = static_cast<GstPadTemplate*>(template_node->data);
    std::set<std::string> media_types;
    for (guint i = 0; i < gst_caps_get_size(pad_template->caps); ++i)
      media_types.insert(gst_structure_get_name(gst_caps_get_structure(pad_template->caps, i)));
    table_text += std::format("| `{}` | {} | {} |\n", pad_template->name_template,
                              kPresenceNames.at(pad_template->presence),
                              test::join_strings(std::ranges::to<std::vector>(media_types), ", "));
  }
  return table_text;
}

std::string generate_element_reference() {
  std::string page_text =
      "# Element reference\n\nGenerated from the elements. [Elements](elements.md) describes their "
      "behaviour.\n";
  for (const char* element_name : kElementNames) {
    const Element element = create_element(element_name);
    page_text +=
        std::format("\n## `{}`\n\n{}. Its class is `{}`.\n\n{}", element_name,
                    gst_element_get_metadata(element.get(), GST_ELEMENT_METADATA_DESCRIPTION),
                    gst_element_get_metadata(element.get(), GST_ELEMENT_METADATA_KLASS),
                    format_pad_table(element));
    if (!list_medit_properties(element).empty())
      page_text += "\n| Property | Values | Default | Meaning |\n|---|---|---|---|\n";
    for (GParamSpec* param_spec : list_medit_properties(element))
      page_text += std::format("| `{}` | {} | {} | {} |\n", param_spec->name,
                               format_allowed_values(param_spec), format_default_value(param_spec),
                               g_param_spec_get_blurb(param_spec));
  }
  return page_text;
}

/// The reference is committed so that any change to an element's interface appears in the diff.
TEST(element_reference_matches_the_elements) {
  const std::string reference_path = MEDIT_TESTS "/../docs/element-reference.md";
  if (g_getenv("MEDIT_UPDATE_REFERENCE"))
    test::write_file(reference_path, generate_element_reference());
  if (test::read_file(reference_path) != generate_element_reference())
    test::fail_test(
        std::source_location::current(),
        "docs/element-reference.md is out of date; run this test with MEDIT_UPDATE_REFERENCE=1");
}

TEST(elements_follow_gstreamer_conventions) {
  for (const char* element_name : kElementNames) {
    const Element element = create_element(element_name);
    const GstDebugCategory* category = nullptr;
    GST_DEBUG_CATEGORY_GET(category, element_name);
    EXPECT(category != nullptr);
    const guint expected_rank =
        GST_IS_URI_HANDLER(element.get()) ? GST_RANK_MARGINAL : GST_RANK_NONE;
    EXPECT_EQ(
        gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(gst_element_get_factory(element.get()))),
        expected_rank);
    for (GParamSpec* param_spec : list_medit_properties(element)) {
      EXPECT(!regex_search_icase("^[a-z]+(-[a-z]+)*$", param_spec->name).empty());
      EXPECT((param_spec->flags & G_PARAM_STATIC_STRINGS) == G_PARAM_STATIC_STRINGS);
      EXPECT((param_spec->flags & GST_PARAM_MUTABLE_READY) != 0);
      if (G_IS_PARAM_SPEC_UINT64(param_spec))
        EXPECT_CONTAINS(g_param_spec_get_blurb(param_spec), "nanoseconds");
      g_auto(GValue) value = G_VALUE_INIT;
      g_object_get_property(G_OBJECT(element.get()), param_spec->name, &value);
      EXPECT(g_param_value_defaults(param_spec, &value));
    }
  }
}

}  // namespace
}  // namespace medit
