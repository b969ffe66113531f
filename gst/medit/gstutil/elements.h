#pragma once

#include <functional>
#include <optional>
#include <string>

#include "medit/gstutil/element_spec.h"
#include "medit/gstutil/gst_ref.h"
#include "medit/util/error.h"
#include "medit/util/time.h"

/// Helpers that find and create GStreamer elements, and receive their bus messages.
namespace medit {

/// The rank from which a factory counts as the user's override. No element declares a rank this
/// high; it results from GST_PLUGIN_FEATURE_RANK=NAME:MAX.
inline constexpr unsigned kUserOverrideRank = 4 * GST_RANK_PRIMARY;

/// Returns the element factory `factory_name`, or null if it is not installed.
[[nodiscard]] GstRef<GstElementFactory> find_factory_by_name(const std::string& factory_name);
/// Throws an error that names the package to install if `factory_name` is not installed.
void require_element(const std::string& factory_name);
/// Creates the element of `element_spec`. It ignores properties that the element does not have, so
/// that the same properties can be passed to any decoder.
[[nodiscard]] Element make_element(const ElementSpec& element_spec);

/// Returns the name of the highest-ranked factory of `factory_type` (GST_ELEMENT_FACTORY_TYPE_*)
/// that accepts `caps` and has at least `min_rank`, or nullopt if there is none.
[[nodiscard]] std::optional<std::string> find_factory_name(GstElementFactoryListType factory_type,
                                                           const Caps& caps,
                                                           unsigned min_rank = GST_RANK_MARGINAL);

/// Returns a human-readable description of `caps`, such as "H.264 (High Profile)".
[[nodiscard]] std::string describe_format(const Caps& caps);

/// Returns the file:// URI of `path`, or an empty string if `path` is empty.
[[nodiscard]] inline std::string to_file_uri(const std::string& path) {
  return path.empty() ? "" : take_string(gst_filename_to_uri(path.c_str(), nullptr));
}

[[nodiscard]] inline bool is_error_message(GstMessage* message) {
  return GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
}

/// Returns the GError text of `message`, which must be an error or a warning.
[[nodiscard]] std::string get_message_text(GstMessage* message);

[[nodiscard]] inline GstClockTime to_clock_time(Time time) { return time.count(); }
[[nodiscard]] inline Time from_clock_time(GstClockTime clock_time) {
  return Time{static_cast<Time::rep>(clock_time)};
}

/// A pipeline that is internal to the library. The destructor sets it to GST_STATE_NULL.
class PrivatePipeline {
 public:
  /// `on_message` is called for each error, warning and element message, on the thread that posts
  /// it. It must not throw.
  explicit PrivatePipeline(std::function<void(GstMessage*)> on_message);
  PrivatePipeline(const PrivatePipeline&) = delete;
  PrivatePipeline& operator=(const PrivatePipeline&) = delete;
  ~PrivatePipeline() { stop_elements(); }

  /// Creates the element of `element_spec` and adds it to the pipeline, which owns the returned
  /// element.
  GstElement* add_element(const ElementSpec& element_spec);
  /// Sets the pipeline to GST_STATE_PAUSED. Returns false if the state change fails.
  [[nodiscard]] bool start_elements();
  void stop_elements();

 private:
  std::function<void(GstMessage*)> on_message_;
  Element pipeline_;
};

/// Creates an active pad that has no parent element, with `owner` as its element-private data.
[[nodiscard]] GstRef<GstPad> make_unparented_pad(GstPadDirection direction, const Caps& caps,
                                                 void* owner);

}  // namespace medit
