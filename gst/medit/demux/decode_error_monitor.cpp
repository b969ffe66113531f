#include "medit/demux/decode_error_monitor.h"

#include <gst/gst.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <string_view>
#include <utility>

namespace medit {
namespace {

/// A GStreamer debug category, and the level at which it logs corrupt data.
struct MonitoredCategory {
  const char* name;
  GstDebugLevel level;
  /// The threshold that the user configured, once it has been raised to `level`.
  std::atomic<GstDebugLevel> user_threshold = GST_LEVEL_COUNT;

  [[nodiscard]] bool matches_category(GstDebugCategory* category) const {
    return g_str_equal(gst_debug_category_get_name(category), name);
  }
};

/// libavcodec logs a truncated frame only at GST_LEVEL_INFO.
MonitoredCategory libav_category{"libav", GST_LEVEL_INFO};
MonitoredCategory matroska_category{"matroskademux", GST_LEVEL_WARNING};

/// The prefixes of the libavcodec messages that indicate corruption. Other errors are harmless,
/// such as a missing reference frame when decoding starts at an open GOP.
constexpr std::array<std::string_view, 5> kErrorMessagePrefixes{
    "concealing ", "error while decoding MB", "decode_slice_header error", "Error at MB",
    "ac-tex damaged"};

thread_local std::uint64_t thread_error_count = 0;
std::atomic<std::uint64_t> process_error_count = 0;

thread_local bool has_matroska_parse_error = false;

void on_log_message(GstDebugCategory* category, GstDebugLevel level, const gchar* /*file*/,
                    const gchar* /*function*/, gint /*line*/, GObject* /*object*/,
                    GstDebugMessage* message, gpointer /*data*/) {
  if (level == matroska_category.level && matroska_category.matches_category(category) &&
      g_str_has_prefix(gst_debug_message_get(message), "parse error"))
    has_matroska_parse_error = true;
  if (level > libav_category.level || !libav_category.matches_category(category)) return;
  const std::string_view message_text = gst_debug_message_get(message);
  // From a multithreaded decoder, this message indicates a dropped frame. A single-threaded decoder
  // also logs it when it starts at an open GOP.
  if (message_text.starts_with("thread_get_buffer() failed")) ++process_error_count;
  if (std::ranges::any_of(kErrorMessagePrefixes,
                          [&](auto prefix) { return message_text.starts_with(prefix); })) {
    ++thread_error_count;
    ++process_error_count;
  }
}

/// Calls gst_debug_log_default(), except for messages that only raise_log_threshold() enabled.
void write_filtered_log(GstDebugCategory* category, GstDebugLevel level, const gchar* file,
                        const gchar* function, gint line, GObject* object, GstDebugMessage* message,
                        gpointer /*data*/) {
  for (const MonitoredCategory* monitored_category : {&libav_category, &matroska_category}) {
    if (level > monitored_category->user_threshold &&
        monitored_category->matches_category(category))
      return;
  }
  gst_debug_log_default(category, level, file, function, line, object, message, stderr);
}

void raise_log_threshold(MonitoredCategory& monitored_category) {
  GstDebugCategory* category = nullptr;
  // This returns the existing category if the name is already registered.
  GST_DEBUG_CATEGORY_INIT(category, monitored_category.name, 0, monitored_category.name);
  const GstDebugLevel user_threshold = gst_debug_category_get_threshold(category);
  if (user_threshold >= monitored_category.level) return;
  monitored_category.user_threshold = user_threshold;
  if (!g_getenv("GST_DEBUG_FILE") && gst_debug_remove_log_function(gst_debug_log_default) > 0)
    gst_debug_add_log_function(write_filtered_log, nullptr, nullptr);
  gst_debug_set_threshold_for_name(monitored_category.name, monitored_category.level);
}

}  // namespace

/// The default log function can be replaced only once in a process, even if the process has several
/// copies of this code. The first caller therefore raises the thresholds of both categories.
void install_error_log_hook() {
  static std::mutex mutex;
  const std::scoped_lock lock{mutex};
  static std::once_flag installation_flag;
  std::call_once(installation_flag, gst_debug_add_log_function, on_log_message, nullptr, nullptr);
  raise_log_threshold(libav_category);
  raise_log_threshold(matroska_category);
}

bool take_matroska_parse_error() { return std::exchange(has_matroska_parse_error, false); }

DecodeErrorMonitor::DecodeErrorMonitor()
    : initial_thread_error_count_{thread_error_count},
      initial_process_error_count_{process_error_count} {
  install_error_log_hook();
}

bool DecodeErrorMonitor::has_thread_error() const {
  return thread_error_count != initial_thread_error_count_;
}

bool DecodeErrorMonitor::has_process_error() const {
  return process_error_count != initial_process_error_count_;
}

bool is_possibly_overwritten(ByteView packet) {
  constexpr std::size_t kRunBytes = 32;
  constexpr std::size_t kMaxValidTrailingZeroCount = 4;
  const auto has_uniform_bytes = [](ByteView bytes) {
    return std::ranges::equal(bytes.subspan(1), bytes.first(bytes.size() - 1));
  };
  for (ByteView remaining_bytes = packet; remaining_bytes.size() >= kRunBytes;
       remaining_bytes = remaining_bytes.subspan(kRunBytes)) {
    if (has_uniform_bytes(remaining_bytes.first(kRunBytes))) return true;
  }
  return packet.size() > kMaxValidTrailingZeroCount && packet.back() == 0 &&
         has_uniform_bytes(packet.last(kMaxValidTrailingZeroCount + 1));
}

}  // namespace medit
