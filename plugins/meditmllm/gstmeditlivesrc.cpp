/**
 * SECTION:element-meditlivesrc
 *
 * Requests an edit of a video from a model, and plays each cut as soon as it is parsed.
 *
 * |[
 * gst-launch-1.0 meditlivesrc location=in.mp4 endpoint=http://127.0.0.1:8080/v1 model=M \
 *   message="The rabbit's revenge" ! videoconvert ! autovideosink
 * ]|
 */

#include "elements.h"
#include "live_generator.h"
#include "medit/element/gstmeditmultisrc.h"
#include "medit/element/properties.h"
#include "medit/gstutil/caps.h"

namespace {

struct GstMeditLiveSrc {
  GstMeditMultiSrc parent;
  medit::LiveOptions options;  // The object lock guards it.
};
using GstMeditLiveSrcClass = GstMeditMultiSrcClass;

}  // namespace

G_DEFINE_TYPE(GstMeditLiveSrc, gst_medit_live_src, GST_TYPE_MEDIT_MULTI_SRC)
GST_ELEMENT_REGISTER_DEFINE(meditlivesrc, "meditlivesrc", GST_RANK_NONE,
                            gst_medit_live_src_get_type())

namespace {

medit::LiveOptions& get_options(gpointer self) {
  return static_cast<GstMeditLiveSrc*>(self)->options;
}

std::unique_ptr<medit::StreamGenerator> make_generator(GstElement* element,
                                                       medit::ErrorReporter& error_reporter) {
  const medit::LiveOptions options = medit::copy_field_under_lock(element, get_options(element));
  if (options.source_path.empty())
    throw medit::Error{medit::ErrorCode::read_failed,
                       "property location is not set: expected the path of the source video"};
  return std::make_unique<medit::LiveGenerator>(element, options, error_reporter);
}

std::string get_uri(GstElement* element) {
  return medit::to_file_uri(
      medit::copy_field_under_lock(element, get_options(element).source_path));
}

void finalize_instance(GObject* object) {
  std::destroy_at(&get_options(object));
  G_OBJECT_CLASS(gst_medit_live_src_parent_class)->finalize(object);
}

}  // namespace

static void gst_medit_live_src_init(GstMeditLiveSrc* self) { std::construct_at(&self->options); }

static void gst_medit_live_src_class_init(GstMeditLiveSrcClass* klass) {
  klass->make_generator = make_generator;
  klass->get_uri = get_uri;
  medit::install_option_properties<GstMeditLiveSrc>(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = finalize_instance;

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  medit::add_pad_template(element_class, "video", GST_PAD_ALWAYS, medit::parse_caps("video/x-raw"));
  medit::add_pad_template(element_class, "audio", GST_PAD_ALWAYS,
                          medit::parse_caps(medit::kRawAudioCaps));
  medit::set_element_metadata(
      element_class, {"meditlivesrc", "Live edit source", "Source/Editor/Video/Audio/Network",
                      "Plays a model's edit of a video while the response is streaming"});
}
