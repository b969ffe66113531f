/**
 * SECTION:element-meditsplice
 *
 * Renders a cut list for a muxer with frame-exact smart rendering: it copies the source's packets,
 * and re-encodes only the frames at the cut boundaries.
 *
 * |[
 * gst-launch-1.0 meditsplice location=in.mp4 cuts=edit.json name=e \
 *   mp4mux name=m ! filesink location=out.mp4  e.video ! queue ! m.  e.audio ! queue ! m.
 * ]|
 */

#include <array>
#include <utility>

#include "elements.h"
#include "gstmediteditsrc.h"
#include "medit/audio/audio_encoder.h"
#include "medit/element/properties.h"
#include "medit/element/splice_generator.h"
#include "medit/splice/splice.h"

namespace {

struct GstMeditSplice {
  GstMeditEditSrc parent;
  medit::SpliceSettings settings;  // The object lock guards it.
};
using GstMeditSpliceClass = GstMeditEditSrcClass;

}  // namespace

G_DEFINE_TYPE(GstMeditSplice, gst_medit_splice, gst_medit_edit_src_get_type())
GST_ELEMENT_REGISTER_DEFINE(meditsplice, "meditsplice", GST_RANK_NONE, gst_medit_splice_get_type())

namespace {

using medit::EncoderQuality;

enum PropertyId : std::uint8_t {
  kPropertyQuality = 1,
  kPropertyReencode,
  kPropertyVerify,
  kPropertyEncoder
};

medit::SpliceSettings& get_settings(gpointer self) {
  return static_cast<GstMeditSplice*>(self)->settings;
}

std::unique_ptr<medit::StreamGenerator> make_generator(GstElement* element,
                                                       medit::ErrorReporter& /*error_reporter*/) {
  return std::make_unique<medit::SpliceGenerator>(
      element, gst_medit_edit_src_get_options(element),
      medit::copy_field_under_lock(element, get_settings(element)));
}

GType get_quality_type() {
  static constexpr auto kMakeEnumValue = [](EncoderQuality quality, const char* description) {
    return GEnumValue{std::to_underlying(quality), description, medit::get_quality_name(quality)};
  };
  static constexpr std::array kEnumValues{
      kMakeEnumValue(EncoderQuality::draft, "Smaller output with slight blur"),
      kMakeEnumValue(EncoderQuality::standard, "No visible artifacts, at full speed"),
      kMakeEnumValue(EncoderQuality::high, "Higher quality, at about half the speed"),
      kMakeEnumValue(EncoderQuality::best, "Mastering quality; slow"), GEnumValue{}};
  static const GType type = g_enum_register_static("GstMeditQuality", kEnumValues.data());
  return type;
}

void set_property(GObject* object, guint property_id, const GValue* value, GParamSpec* param_spec) {
  const medit::ObjectLock lock{object};
  medit::SpliceSettings& settings = get_settings(object);
  switch (property_id) {
    case kPropertyQuality:
      settings.quality = static_cast<EncoderQuality>(g_value_get_enum(value));
      break;
    case kPropertyReencode:
      settings.reencode = g_value_get_boolean(value);
      break;
    case kPropertyVerify:
      settings.verify = g_value_get_boolean(value);
      break;
    case kPropertyEncoder:
      medit::set_option_value({.value_pointer = &settings.encoder_description}, value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, property_id, param_spec);
  }
}

void get_property(GObject* object, guint property_id, GValue* value, GParamSpec* param_spec) {
  const medit::ObjectLock lock{object};
  medit::SpliceSettings& settings = get_settings(object);
  switch (property_id) {
    case kPropertyQuality:
      g_value_set_enum(value, std::to_underlying(settings.quality));
      break;
    case kPropertyReencode:
      g_value_set_boolean(value, settings.reencode);
      break;
    case kPropertyVerify:
      g_value_set_boolean(value, settings.verify);
      break;
    case kPropertyEncoder:
      medit::get_option_value({.value_pointer = &settings.encoder_description}, value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, property_id, param_spec);
  }
}

}  // namespace

static void gst_medit_splice_init(GstMeditSplice* self) { std::construct_at(&self->settings); }

static void gst_medit_splice_class_init(GstMeditSpliceClass* klass) {
  klass->make_generator = make_generator;
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = [](GObject* object) {
    std::destroy_at(&get_settings(object));
    G_OBJECT_CLASS(gst_medit_splice_parent_class)->finalize(object);
  };

  g_object_class_install_property(
      object_class, kPropertyQuality,
      g_param_spec_enum("quality", "Quality", medit::kQualityHelp, get_quality_type(),
                        std::to_underlying(medit::SpliceSettings{}.quality),
                        medit::kPropertyFlags));
  g_object_class_install_property(
      object_class, kPropertyReencode,
      g_param_spec_boolean("reencode", "Re-encode", medit::kReencodeHelp, FALSE,
                           medit::kPropertyFlags));
  g_object_class_install_property(
      object_class, kPropertyVerify,
      g_param_spec_boolean("verify", "Verify", medit::kVerifyHelp, FALSE, medit::kPropertyFlags));
  g_object_class_install_property(object_class, kPropertyEncoder,
                                  g_param_spec_string("encoder", "Encoder", medit::kEncoderHelp,
                                                      nullptr, medit::kPropertyFlags));
  gst_type_mark_as_plugin_api(get_quality_type(), GstPluginAPIFlags{});

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_medit_edit_src_add_pad_templates(element_class, medit::get_splice_output_caps(),
                                       medit::get_encoded_audio_caps());
  medit::set_element_metadata(element_class,
                              {"meditsplice", "Edit splicer", "Source/Editor/Video/Audio",
                               "Renders a cut list of a video for a muxer, mostly by stream copy"});
}
