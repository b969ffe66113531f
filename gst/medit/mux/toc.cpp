#include "medit/mux/toc.h"

#include <format>

namespace medit {

GstRef<GstToc> make_toc(const Timeline& timeline) {
  GstTocEntry* edition_entry = gst_toc_entry_new(GST_TOC_ENTRY_TYPE_EDITION, "edit");
  gst_toc_entry_set_start_stop_times(edition_entry, 0, timeline.get_duration().count());
  for (const Clip& clip : timeline.clips) {
    const std::string chapter_uid = std::format("cut-{}", clip.cut_number);
    const std::string chapter_title =
        clip.rationale.empty() ? std::format("Cut {}", clip.cut_number) : clip.rationale;
    GstTocEntry* chapter_entry = gst_toc_entry_new(GST_TOC_ENTRY_TYPE_CHAPTER, chapter_uid.c_str());
    gst_toc_entry_set_start_stop_times(chapter_entry, clip.get_output_range().start.count(),
                                       clip.get_output_range().end.count());
    gst_toc_entry_set_tags(chapter_entry,
                           gst_tag_list_new(GST_TAG_TITLE, chapter_title.c_str(), nullptr));
    gst_toc_entry_append_sub_entry(edition_entry, chapter_entry);
  }
  GstRef<GstToc> toc{gst_toc_new(GST_TOC_SCOPE_GLOBAL)};
  gst_toc_append_entry(toc.get(), edition_entry);
  return toc;
}

}  // namespace medit
