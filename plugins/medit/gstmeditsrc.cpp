/**
 * SECTION:element-meditsrc
 *
 * Decodes the cuts of a cut list into seekable raw streams with continuous timestamps.
 *
 * |[
 * gst-launch-1.0 meditsrc location=in.mp4 cuts=edit.json ! videoconvert ! autovideosink
 * ]|
 */

#include "elements.h"
#include "gstmediteditsrc.h"
#include "medit/gstutil/caps.h"
#include "medit/playback/playback.h"

using GstMeditSrc = GstMeditEditSrc;
using GstMeditSrcClass = GstMeditEditSrcClass;

G_DEFINE_TYPE(GstMeditSrc, gst_medit_src, gst_medit_edit_src_get_type())
GST_ELEMENT_REGISTER_DEFINE(meditsrc, "meditsrc", GST_RANK_NONE, gst_medit_src_get_type())

namespace medit {
namespace {

class PlaybackGenerator final : public EditGenerator {
 public:
  using EditGenerator::EditGenerator;

  [[nodiscard]] bool can_seek() const override { return true; }

 protected:
  void generate_video(const Request& request) override {
    play_video(get_session(), request.output_range, request.stop_token, request.on_sample);
  }

  void generate_audio(const Request& request, const AudioSettings& audio_settings) override {
    play_audio(get_session(), audio_settings, request.output_range, request.stop_token,
               request.on_sample);
  }
};

std::unique_ptr<StreamGenerator> make_generator(GstElement* element,
                                                ErrorReporter& /*error_reporter*/) {
  return std::make_unique<PlaybackGenerator>(element, gst_medit_edit_src_get_options(element));
}

}  // namespace
}  // namespace medit

static void gst_medit_src_init(GstMeditSrc* /*self*/) {}

static void gst_medit_src_class_init(GstMeditSrcClass* klass) {
  klass->make_generator = medit::make_generator;
  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_medit_edit_src_add_pad_templates(element_class, medit::parse_caps("video/x-raw"),
                                       medit::parse_caps(medit::kRawAudioCaps));
  medit::set_element_metadata(element_class,
                              {"meditsrc", "Edit source", "Source/Editor/Video/Audio",
                               "Decodes the cuts of a video into raw streams"});
}
