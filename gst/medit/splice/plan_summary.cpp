#include "medit/splice/plan_summary.h"

namespace medit {
namespace {

GstStructure* make_segment_structure(const SpliceSegment& segment, const Timeline& timeline) {
  const char* method_name = segment.method == SpliceSegment::Method::copy ? "copy" : "encode";
  return gst_structure_new(
      "span", "cut", G_TYPE_INT, timeline.clips[segment.clip_index].cut_number,  //
      "method", G_TYPE_STRING, method_name,                                      //
      "source-start", G_TYPE_UINT64, to_clock_time(segment.source_range.start),  //
      "source-end", G_TYPE_UINT64, to_clock_time(segment.source_range.end),      //
      "frames", G_TYPE_UINT64, guint64{segment.frame_count}, nullptr);
}

guint64 get_uint64_field(const GstStructure* structure, const char* field_name) {
  return g_value_get_uint64(gst_structure_get_value(structure, field_name));
}

PlanSummary::Segment parse_segment_structure(const GstStructure* structure) {
  return {.cut_number = g_value_get_int(gst_structure_get_value(structure, "cut")),
          .method_name = gst_structure_get_string(structure, "method"),
          .source_range = {from_clock_time(get_uint64_field(structure, "source-start")),
                           from_clock_time(get_uint64_field(structure, "source-end"))},
          .frame_count = get_uint64_field(structure, "frames")};
}

}  // namespace

GstMessage* make_plan_message(GstElement* element, const Timeline& timeline,
                              const SpliceConfig& config) {
  const SplicePlan& plan = config.plan;
  const guint64 copied_frame_count = plan.get_frame_count(SpliceSegment::Method::copy);
  GstStructure* structure =
      gst_structure_new(PlanSummary::kMessageName,                                          //
                        "duration", G_TYPE_UINT64, to_clock_time(timeline.get_duration()),  //
                        "cuts", G_TYPE_UINT64, guint64{timeline.clips.size()},              //
                        "frames", G_TYPE_UINT64, guint64{plan.get_frame_count()},           //
                        "copied-frames", G_TYPE_UINT64, copied_frame_count,                 //
                        "codec", G_TYPE_STRING, std::string{config.codec->name}.c_str(),    //
                        "reencode-reason", G_TYPE_STRING, config.reencode_reason.c_str(), nullptr);

  GValue segment_array = G_VALUE_INIT;
  gst_value_array_init(&segment_array, plan.segments.size());
  for (const SpliceSegment& segment : plan.segments) {
    GValue segment_value = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&segment_value, GST_TYPE_STRUCTURE),
                       make_segment_structure(segment, timeline));
    gst_value_array_append_and_take_value(&segment_array, &segment_value);
  }
  gst_structure_take_value(structure, "spans", &segment_array);
  return gst_message_new_element(GST_OBJECT(element), structure);
}

PlanSummary parse_plan_message(GstMessage* message) {
  const GstStructure* structure = gst_message_get_structure(message);
  PlanSummary summary{.duration = from_clock_time(get_uint64_field(structure, "duration")),
                      .cut_count = get_uint64_field(structure, "cuts"),
                      .frame_count = get_uint64_field(structure, "frames"),
                      .copied_frame_count = get_uint64_field(structure, "copied-frames"),
                      .codec_name = gst_structure_get_string(structure, "codec"),
                      .reencode_reason = gst_structure_get_string(structure, "reencode-reason")};
  const GValue* segment_array = gst_structure_get_value(structure, "spans");
  for (guint segment_index = 0; segment_index < gst_value_array_get_size(segment_array);
       ++segment_index) {
    summary.segments.push_back(parse_segment_structure(
        gst_value_get_structure(gst_value_array_get_value(segment_array, segment_index))));
  }
  return summary;
}

}  // namespace medit
