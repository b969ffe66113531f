#include "medit/demux/pmt_tracker.h"

#include <gst/mpegts/mpegts.h>

#include <algorithm>
#include <format>
#include <span>

#include "medit/util/strings.h"

namespace medit {

void PmtTracker::handle_message(GstMessage* message) {
  if (!gst_message_has_name(message, "pmt")) return;
  gst_mpegts_initialize();
  GstMpegtsSection* section = gst_message_parse_mpegts_section(message);
  if (!section) return;
  if (const GstMpegtsPMT* pmt = gst_mpegts_section_get_pmt(section)) {
    for (gpointer stream : std::span{pmt->streams->pdata, pmt->streams->len})
      pids_by_program_[pmt->program_number].insert(static_cast<GstMpegtsPMTStream*>(stream)->pid);
  }
  gst_mpegts_section_unref(section);
}

void PmtTracker::add_pad(std::string_view pad_name) {
  const auto groups = regex_search_icase("_([0-9a-f]{4})$", pad_name);
  if (!groups.empty()) exposed_pids_.insert(std::stoul(groups[1], nullptr, 16));
}

std::vector<std::string> PmtTracker::get_unsupported_tracks() const {
  const auto has_pad = [&](unsigned pid) { return exposed_pids_.contains(pid); };
  std::vector<std::string> descriptions;
  for (const auto& [program_number, pids] : pids_by_program_) {
    if (std::ranges::none_of(pids, has_pad)) continue;
    for (const unsigned pid : pids) {
      if (!has_pad(pid))
        descriptions.push_back(
            std::format("track {:#x}, which GStreamer does not recognise,", pid));
    }
  }
  return descriptions;
}

}  // namespace medit
