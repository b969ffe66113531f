#pragma once

#include <gst/gst.h>

#include <atomic>
#include <exception>
#include <string>
#include <thread>

#include "medit/element/metadata.h"
#include "medit/util/error.h"

namespace medit {

/// Posts `error`, after a missing-plugin message if `error` names a missing element.
void post_error(GstElement* element, const Error& error);
void post_warning(GstElement* element, const std::string& warning_text);

/// Runs `callback` inside a C callback of `element`. If it throws, posts an error unless the
/// exception is Cancelled, and returns `failure_result`.
template <typename Result, typename Callback>
Result catch_exceptions(GstElement* element, Result failure_result, Callback&& callback) noexcept {
  try {
    return std::forward<Callback>(callback)();
  } catch (const Cancelled&) {
    GST_CAT_DEBUG_OBJECT(get_element_category(element), element, "cancelled");
  } catch (const Error& error) {
    post_error(element, error);
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, CORE, FAILED, ("%s", error.what()), (nullptr));
  }
  return failure_result;
}

/// Posts the first error of a source element's threads, and discards later ones.
class ErrorReporter {
 public:
  explicit ErrorReporter(GstElement* element) : element_{element} {}

  void report_error(const Error& error);
  [[nodiscard]] bool has_error() const { return has_error_; }
  /// Records that the element has reached PLAYING, after which an error is posted only once.
  void record_playing_state() { has_reached_playing_ = true; }

  /// Runs `callback` and reports any Error that it throws. Returns whether it completed.
  template <typename Callback>
  bool run_and_report_errors(Callback&& callback) noexcept {
    return catch_exceptions(element_, false, [&] {
      try {
        std::forward<Callback>(callback)();
        return true;
      } catch (const Error& error) {
        report_error(error);
        return false;
      }
    });
  }

 private:
  GstElement* element_;
  std::atomic<bool> has_error_ = false;
  std::atomic<bool> has_reached_playing_ = false;
  std::jthread repost_thread_;  // Only the first call of report_error() assigns it.
};

}  // namespace medit
