#include "medit/gstutil/debug_categories.h"

#include <gst/gst.h>

#include <array>
#include <mutex>
#include <ranges>
#include <utility>

#include "medit/util/log.h"

namespace medit {
namespace {

struct CategoryInfo {
  const char* name;
  const char* description;
};

/// The name and description of each debug category, in the order of LogCategory.
constexpr auto kCategoryInfos = std::to_array<CategoryInfo>({
    {"medit-timeline", "gst-medit: cut lists and their snapping to frames"},
    {"medit-dataset", "gst-medit: data sets and timecode rate inference"},
    {"medit-response", "gst-medit: parsing of model responses"},
    {"medit-eval", "gst-medit: scoring"},
    {"medit-plan", "gst-medit: splice and sample plans"},
    {"medit-mllm", "gst-medit: requests to models"},
    {"medit-codec", "gst-medit: bitstream parsing and splicing"},
    {"medit-demux", "gst-medit: demuxing"},
    {"medit-decode", "gst-medit: video decoding"},
    {"medit-session", "gst-medit: open sources and the render cache"},
    {"medit-mux", "gst-medit: muxing"},
    {"medit-splice", "gst-medit: smart rendering"},
    {"medit-audio", "gst-medit: audio rendering and encoding"},
    {"medit-playback", "gst-medit: playback"},
    {"medit-sampling", "gst-medit: frame sampling and the frame cache"},
    {"medit-render", "gst-medit: render pipelines"},
    {"medit-batch", "gst-medit: batch rendering and resumable jobs"},
    {"medit-tasks", "gst-medit: predict, judge and label jobs"},
    {"medit-train", "gst-medit: distillation and export"},
});
static_assert(kCategoryInfos.size() == std::to_underlying(LogCategory::train) + 1);

std::array<GstDebugCategory*, kCategoryInfos.size()> debug_categories;

GstDebugCategory* get_debug_category(LogCategory category) {
  return debug_categories.at(std::to_underlying(category));
}

constexpr LogSink kGStreamerSink{
    .is_level_enabled =
        [](LogCategory category, LogLevel level) {
          return gst_debug_category_get_threshold(get_debug_category(category)) >=
                 static_cast<GstDebugLevel>(level);
        },
    .write_message =
        [](LogCategory category, LogLevel level, const std::source_location& location,
           const std::string& message) {
          gst_debug_log_literal(get_debug_category(category), static_cast<GstDebugLevel>(level),
                                location.file_name(), "", static_cast<int>(location.line()),
                                nullptr, message.c_str());
        }};

}  // namespace

void register_debug_categories() {
  static std::once_flag registration_flag;
  std::call_once(registration_flag, [] {
    for (auto [category, category_info] : std::views::zip(debug_categories, kCategoryInfos))
      GST_DEBUG_CATEGORY_INIT(category, category_info.name, 0, category_info.description);
    set_log_sink(kGStreamerSink);
  });
}

}  // namespace medit
