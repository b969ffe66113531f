#include "medit/session/tag_filter.h"

namespace medit {

GstRef<GstTagList> filter_track_tags(const StreamInfo& stream_info) {
  GstRef<GstTagList> output_tags{gst_tag_list_new_empty()};
  for (const char* tag_name : {GST_TAG_LANGUAGE_CODE, GST_TAG_TITLE}) {
    const GValue* tag_value = gst_tag_list_get_value_index(stream_info.tags.get(), tag_name, 0);
    if (tag_value)
      gst_tag_list_add_value(output_tags.get(), GST_TAG_MERGE_REPLACE, tag_name, tag_value);
  }
  return output_tags;
}

GstRef<GstTagList> filter_file_tags(const StreamInfo& stream_info) {
  GstRef<GstTagList> output_tags = stream_info.file_tags;
  for (const char* stale_tag_name :
       {GST_TAG_DURATION, GST_TAG_BITRATE, GST_TAG_MAXIMUM_BITRATE, GST_TAG_CONTAINER_FORMAT,
        GST_TAG_ENCODER, GST_TAG_VIDEO_CODEC, GST_TAG_AUDIO_CODEC}) {
    gst_tag_list_remove_tag(output_tags.make_writable(), stale_tag_name);
  }
  gst_tag_list_set_scope(output_tags.get(), GST_TAG_SCOPE_GLOBAL);
  return output_tags;
}

}  // namespace medit
