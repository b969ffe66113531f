#include "cli/render_report.h"

#include <format>

#include "medit/util/strings.h"

namespace medit {

std::string format_render_report(const RenderResult& result, const std::string& output_path,
                                 Time elapsed_time) {
  const PlanSummary& plan_summary = result.plan_summary;
  std::string table_text;
  if (output_path.empty()) {
    constexpr std::string_view kRowFormat = "{:>5}  {:<6}  {:>11}  {:>11}  {:>7}\n";
    table_text = std::format(kRowFormat, "cut", "method", "from", "to", "frames");
    for (const PlanSummary::Segment& segment : plan_summary.segments) {
      table_text += std::format(kRowFormat, segment.cut_number, segment.method_name,
                                format_time(segment.source_range.start),
                                format_time(segment.source_range.end), segment.frame_count);
    }
  }
  return std::format(
      "{}{}: {} long, {}, {}, {:.1f}% copied{}, in {:.2f} s", table_text,
      output_path.empty() ? "plan" : output_path, format_time(plan_summary.duration),
      format_count(plan_summary.cut_count, "cut"), format_count(plan_summary.frame_count, "frame"),
      100 * plan_summary.get_copied_ratio(),
      plan_summary.reencode_reason.empty() ? ""
                                           : std::format(" ({})", plan_summary.reencode_reason),
      to_seconds(elapsed_time));
}

Json make_render_report(const RenderResult& result, const std::string& output_path,
                        Time elapsed_time) {
  const PlanSummary& plan_summary = result.plan_summary;
  const auto to_json_seconds = [](Time time) { return Json::make_number(to_seconds(time)); };
  std::vector<Json> segment_records;
  segment_records.reserve(plan_summary.segments.size());
  for (const PlanSummary::Segment& segment : plan_summary.segments) {
    segment_records.push_back(
        Json::make_object({{"cut", Json::make_integer(segment.cut_number)},
                           {"method", Json::make_string(segment.method_name)},
                           {"start", to_json_seconds(segment.source_range.start)},
                           {"end", to_json_seconds(segment.source_range.end)},
                           {"frames", Json::make_count(segment.frame_count)}}));
  }
  Json report =
      Json::make_object({{"duration", to_json_seconds(plan_summary.duration)},
                         {"cuts", Json::make_count(plan_summary.cut_count)},
                         {"frames", Json::make_count(plan_summary.frame_count)},
                         {"copied_frames", Json::make_count(plan_summary.copied_frame_count)},
                         {"copied_share", Json::make_number(plan_summary.get_copied_ratio())},
                         {"codec", Json::make_string(plan_summary.codec_name)},
                         {"elapsed", to_json_seconds(elapsed_time)},
                         {"warnings", Json::make_string_array(result.warnings)},
                         {"spans", Json::make_array(std::move(segment_records))}});
  if (!output_path.empty()) report.set_member("output", Json::make_string(output_path));
  if (!plan_summary.reencode_reason.empty())
    report.set_member("reencode_reason", Json::make_string(plan_summary.reencode_reason));
  return report;
}

}  // namespace medit
