#include "medit/element/error_reporter.h"

#include <gst/pbutils/pbutils.h>

#include "medit/gstutil/caps.h"
#include "medit/gstutil/error_message.h"
#include "medit/util/threads.h"

namespace medit {

void post_error(GstElement* element, const Error& error) {
  GST_CAT_WARNING_OBJECT(get_element_category(element), element, "error: %s", error.what());
  const char* missing_feature_name = error.missing_element.c_str();
  if (error.missing_element.contains('/')) {
    gst_element_post_message(
        element, gst_missing_decoder_message_new(element, parse_caps(missing_feature_name).get()));
  } else if (!error.missing_element.empty()) {
    gst_element_post_message(element,
                             gst_missing_element_message_new(element, missing_feature_name));
  }
  gst_element_post_message(element, make_error_message(element, error));
}

void post_warning(GstElement* element, const std::string& warning_text) {
  GST_CAT_WARNING_OBJECT(get_element_category(element), element, "%s", warning_text.c_str());
  g_autoptr(GError) warning =
      g_error_new_literal(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, warning_text.c_str());
  gst_element_post_message(element, gst_message_new_warning(GST_OBJECT(element), warning, nullptr));
}

void ErrorReporter::report_error(const Error& error) {
  if (has_error_.exchange(true)) return;
  post_error(element_, error);
  if (has_reached_playing_) return;
  // gst-launch-1.0 loses an error that is posted before its main loop runs, and would then hang.
  repost_thread_ = std::jthread{[this, error](const std::stop_token& stop_token) {
    catch_exceptions(element_, false, [&] {
      wait_for_delay_or_cancel(500ms, stop_token);
      post_error(element_, error);
      return true;
    });
  }};
}

}  // namespace medit
