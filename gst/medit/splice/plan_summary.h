#pragma once

#include "medit/splice/splice_config.h"

namespace medit {

/// Holds the fields of the "medit-plan" element message, which docs/elements.md describes.
struct PlanSummary {
  static constexpr const char* kMessageName = "medit-plan";

  struct Segment {
    int cut_number = 0;
    std::string method_name;
    TimeRange source_range;
    std::size_t frame_count = 0;
  };

  Time duration{};
  std::size_t cut_count = 0;
  std::size_t frame_count = 0;
  std::size_t copied_frame_count = 0;
  std::string codec_name;
  std::string reencode_reason;
  std::vector<Segment> segments;

  [[nodiscard]] double get_copied_ratio() const {
    return static_cast<double>(copied_frame_count) / static_cast<double>(frame_count);
  }
};

[[nodiscard]] GstMessage* make_plan_message(GstElement* element, const Timeline& timeline,
                                            const SpliceConfig& config);
[[nodiscard]] PlanSummary parse_plan_message(GstMessage* message);

}  // namespace medit
