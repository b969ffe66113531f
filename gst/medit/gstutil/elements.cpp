#include "medit/gstutil/elements.h"

#include <gst/pbutils/pbutils.h>

#include <array>
#include <format>

#include "medit/gstutil/caps.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// Returns an error message suffix that names the Debian package of `factory_name`, or an empty
/// string if the package is unknown.
std::string format_install_hint(std::string_view factory_name) {
  static constexpr std::array<std::pair<const char*, const char*>, 5> kPackagesByPattern{
      {{"^av(enc|dec)_", "libav"},
       {"^x264enc$", "plugins-ugly"},
       {"^(x265enc|av1enc|h26.parse|mpegtsmux)$", "plugins-bad"},
       {"^(vp9enc|jpegenc|videoflip|(mp4|qt|webm|matroska)mux)$", "plugins-good"},
       {"^(audio|video|opus)", "plugins-base"}}};
  for (const auto& [pattern, package_suffix] : kPackagesByPattern) {
    if (!regex_search_icase(pattern, factory_name).empty())
      return std::format("; install gstreamer1.0-{}", package_suffix);
  }
  return "";
}

/// Returns whether `factory` may be selected automatically. The application cannot observe or
/// control a PrivatePipeline, so hardware elements and bins that wrap other decoders are excluded
/// unless their rank is at least kUserOverrideRank.
bool is_eligible_factory(GstElementFactory* factory, unsigned min_rank) {
  const unsigned rank = gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(factory));
  if (rank < min_rank) return false;
  return rank >= kUserOverrideRank ||
         (!gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_HARDWARE) &&
          !std::string_view{GST_OBJECT_NAME(factory)}.ends_with("bin"));
}

GstBusSyncReply on_bus_sync_message(GstBus* /*bus*/, GstMessage* message, gpointer on_message) {
  const GstRef<GstMessage> message_ref{message};  // GST_BUS_DROP requires the handler to unref it.
  const GstMessageType message_type = GST_MESSAGE_TYPE(message);
  if (message_type == GST_MESSAGE_ERROR || message_type == GST_MESSAGE_WARNING ||
      message_type == GST_MESSAGE_ELEMENT) {
    (*static_cast<std::function<void(GstMessage*)>*>(on_message))(message);
  }
  return GST_BUS_DROP;
}

}  // namespace

GstRef<GstElementFactory> find_factory_by_name(const std::string& factory_name) {
  return GstRef<GstElementFactory>{gst_element_factory_find(factory_name.c_str())};
}

void require_element(const std::string& factory_name) {
  if (find_factory_by_name(factory_name)) return;
  Error error{ErrorCode::missing_element, "the GStreamer element {} is missing{}", factory_name,
              format_install_hint(factory_name)};
  error.missing_element = factory_name;
  throw std::move(error);
}

Element make_element(const ElementSpec& element_spec) {
  require_element(element_spec.factory_name);
  Element element =
      Element::ref(gst_element_factory_make(element_spec.factory_name.c_str(), nullptr));
  if (!element)
    throw Error{ErrorCode::processing_failed, "failed to load the GStreamer element {}",
                element_spec.factory_name};
  for (const auto& [property_name, value] : element_spec.properties) {
    gst_util_set_object_arg(G_OBJECT(element.get()), property_name.c_str(), value.c_str());
  }
  return element;
}

std::optional<std::string> find_factory_name(GstElementFactoryListType factory_type,
                                             const Caps& caps, unsigned min_rank) {
  GList* factories =
      g_list_sort(gst_element_factory_list_get_elements(factory_type, GST_RANK_MARGINAL),
                  gst_plugin_feature_rank_compare_func);
  std::optional<std::string> factory_name;
  for (const GList* list_node = factories; list_node && !factory_name;
       list_node = list_node->next) {
    auto* factory = static_cast<GstElementFactory*>(list_node->data);
    if (is_eligible_factory(factory, min_rank) &&
        gst_element_factory_can_sink_any_caps(factory, caps.get())) {
      factory_name = GST_OBJECT_NAME(factory);
    }
  }
  gst_plugin_feature_list_free(factories);
  return factory_name;
}

std::string describe_format(const Caps& caps) {
  gst_pb_utils_init();
  return take_string(gst_pb_utils_get_codec_description(caps.get()));
}

std::string get_message_text(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  if (is_error_message(message)) {
    gst_message_parse_error(message, &error, nullptr);
  } else {
    gst_message_parse_warning(message, &error, nullptr);
  }
  return error->message;
}

PrivatePipeline::PrivatePipeline(std::function<void(GstMessage*)> on_message)
    : on_message_{std::move(on_message)}, pipeline_{Element::ref(gst_pipeline_new(nullptr))} {
  const GstRef<GstBus> bus{gst_element_get_bus(pipeline_.get())};
  gst_bus_set_sync_handler(bus.get(), on_bus_sync_message, &on_message_, nullptr);
}

GstElement* PrivatePipeline::add_element(const ElementSpec& element_spec) {
  const Element element = make_element(element_spec);
  gst_bin_add(GST_BIN(pipeline_.get()), element.get());
  return element.get();
}

bool PrivatePipeline::start_elements() {
  return gst_element_set_state(pipeline_.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
}

void PrivatePipeline::stop_elements() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

GstRef<GstPad> make_unparented_pad(GstPadDirection direction, const Caps& caps, void* owner) {
  const auto pad_template = GstRef<GstPadTemplate>::ref(
      gst_pad_template_new("unparented", direction, GST_PAD_ALWAYS, caps.get()));
  auto pad = GstRef<GstPad>::ref(gst_pad_new_from_template(pad_template.get(), "unparented"));
  gst_pad_set_element_private(pad.get(), owner);
  gst_pad_set_active(pad.get(), TRUE);
  return pad;
}

}  // namespace medit
