#include "medit/splice/encoder_override.h"

#include "medit/gstutil/caps.h"
#include "medit/gstutil/elements.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

void validate_property(GstElement* encoder, const std::string& factory_name,
                       const std::string& property_name, const std::string& value_text) {
  GParamSpec* param_spec =
      g_object_class_find_property(G_OBJECT_GET_CLASS(encoder), property_name.c_str());
  if (!param_spec || (param_spec->flags & G_PARAM_WRITABLE) == 0) {
    throw Error{ErrorCode::invalid_argument, "element {} has no writable property {}", factory_name,
                quote_text(property_name)};
  }
  g_auto(GValue) property_value = G_VALUE_INIT;
  g_value_init(&property_value, param_spec->value_type);
  if (!gst_value_deserialize(&property_value, value_text.c_str()) ||
      g_param_value_validate(param_spec, &property_value)) {
    throw Error{ErrorCode::invalid_argument, "invalid value {} for property {} of element {}",
                quote_text(value_text), quote_text(property_name), factory_name};
  }
}

ElementSpec parse_element_spec(const std::string& encoder_description) {
  g_auto(GStrv) tokens = nullptr;
  if (!g_shell_parse_argv(encoder_description.c_str(), nullptr, &tokens, nullptr))
    throw Error{ErrorCode::invalid_argument,
                "the element description is empty or has an unmatched quote"};
  ElementSpec element_spec{tokens[0]};
  const Element encoder = make_element(element_spec);
  for (gchar* const* token = tokens + 1; *token; ++token) {
    const auto match_groups = regex_search_icase("^([^=]+)=(.*)$", *token);
    if (match_groups.empty())
      throw Error{ErrorCode::invalid_argument, "expected NAME=VALUE, got {}", quote_text(*token)};
    validate_property(encoder.get(), element_spec.factory_name, match_groups[1], match_groups[2]);
    element_spec.properties.emplace_back(match_groups[1], match_groups[2]);
  }
  return element_spec;
}

}  // namespace

EncoderOverride parse_encoder_override(const std::string& encoder_description) {
  return with_error_context("encoder " + quote_text(encoder_description), [&]() -> EncoderOverride {
    const ElementSpec encoder_spec = parse_element_spec(encoder_description);
    const GstRef<GstElementFactory> factory = find_factory_by_name(encoder_spec.factory_name);
    const bool is_encoder =
        gst_element_factory_list_is_type(factory.get(), GST_ELEMENT_FACTORY_TYPE_ENCODER);
    for (const Codec* codec : get_writable_codecs()) {
      // Only a codec with parameter sets can splice in the output of an arbitrary encoder.
      const Caps output_caps = parse_caps(codec->packet_caps_string);
      if (is_encoder && codec->stream_parser_name &&
          gst_element_factory_can_src_any_caps(factory.get(), parse_caps(codec->media_type).get()))
        return {codec,
                {{{"videoconvert"}, encoder_spec, {codec->stream_parser_name}}, output_caps}};
    }
    throw Error{ErrorCode::invalid_argument, "element {} encodes neither H.264 nor HEVC",
                encoder_spec.factory_name};
  });
}

}  // namespace medit
