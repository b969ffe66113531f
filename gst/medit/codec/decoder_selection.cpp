#include "medit/codec/decoder_selection.h"

#include "medit/codec/codec.h"
#include "medit/gstutil/caps.h"
#include "medit/util/log.h"

namespace medit {

std::vector<ElementSpec> find_decoder_specs(const Caps& caps) {
  if (get_media_type(caps).ends_with("/x-raw")) return {{"identity"}};
  const Codec& codec = find_codec(caps);
  const Caps lookup_caps = codec.stream_parser_name ? parse_caps(codec.media_type) : caps;
  if (const auto override_decoder_name =
          find_factory_name(GST_ELEMENT_FACTORY_TYPE_DECODER, lookup_caps, kUserOverrideRank)) {
    MEDIT_DEBUG(codec, "decoder for {}: {}, selected by its rank override", get_media_type(caps),
                *override_decoder_name);
    // Hardware decoders read the profile from the caps, and often accept only byte-stream format.
    std::vector<ElementSpec> element_specs;
    const auto parser_name = find_factory_name(GST_ELEMENT_FACTORY_TYPE_PARSER, caps);
    if (parser_name && codec.make_splicer) element_specs.emplace_back(*parser_name);
    element_specs.emplace_back(*override_decoder_name);
    return element_specs;
  }
  if (codec.fast_decoder_name && find_factory_by_name(codec.fast_decoder_name)) {
    MEDIT_DEBUG(codec, "decoder for {}: {}, preferred for its speed", get_media_type(caps),
                codec.fast_decoder_name);
    return {{codec.fast_decoder_name}};
  }
  if (auto decoder_name = find_factory_name(GST_ELEMENT_FACTORY_TYPE_DECODER, caps)) {
    MEDIT_DEBUG(codec, "decoder for {}: {}, which has the highest rank", get_media_type(caps),
                *decoder_name);
    return {{*decoder_name}};
  }
  Error error{ErrorCode::missing_element,
              "no decoder for {} is installed; gstreamer1.0-libav decodes most formats",
              describe_format(caps)};
  error.missing_element = take_string(gst_caps_to_string(caps.get()));
  throw std::move(error);
}

}  // namespace medit
