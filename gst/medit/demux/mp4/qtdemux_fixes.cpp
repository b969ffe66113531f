#include "medit/demux/mp4/qtdemux_fixes.h"

#include <algorithm>

#include "medit/demux/mp4/qtdemux_audio.h"

namespace medit {
namespace {

using namespace std::string_view_literals;

/// qtdemux stops at the mvhd duration but compares it with media time, so it drops the last packets
/// of a file that an edit list trims. With a duration of 0, it reads every track to its end.
void clear_movie_duration(Box moov) {
  std::ranges::fill(find_duration_field(find_box(moov, "mvhd")), 0);
}

void increment_uint_field(Box field, std::uint64_t amount) {
  std::uint64_t value = read_uint_field(field) + amount;
  for (std::size_t i = field.size(); i-- > 0; value >>= 8) field[i] = value & 0xFF;
}

/// qtdemux stops at the first sample whose DTS is at or after the end of `track`. That drops a last
/// sample of zero duration, and a sample whose PTS precedes its DTS. The original end time remains
/// in Mp4Metadata::Video::edit_list_end_time.
void extend_track_duration(Box track, Box moov) {
  const Box stts = find_box(track, "trak/mdia/minf/stbl/stts");
  if (stts.size() > 8 && read_uint_field(stts.last(4)) == 0)
    increment_uint_field(find_duration_field(find_box(track, "trak/mdia/mdhd")), 1);
  const std::vector<Box> edit_duration_fields = find_edit_duration_fields(track);
  if (!edit_duration_fields.empty() && read_uint_field(edit_duration_fields.back()) > 0 &&
      find_box(moov, "mvex").empty())
    increment_uint_field(edit_duration_fields.back(), read_timescale(find_box(moov, "mvhd")));
}

/// Renames each trak box that is not of `kind` to free, so that qtdemux neither loads its sample
/// table nor reads its packets. Fragmented files are not changed, because the data offset of one
/// track's fragment may be relative to the end of another's.
void disable_unselected_tracks(Box moov, StreamKind kind) {
  std::vector<Box> unselected_tracks = find_boxes(moov, "trak");
  const bool has_selected_track = std::erase_if(unselected_tracks, [&](Box track) {
                                    return get_track_kind(track, moov) == kind;
                                  }) > 0;
  if (!has_selected_track || !find_box(moov, "mvex").empty()) return;
  for (const Box track : unselected_tracks) std::ranges::copy("free"sv, &track[4]);
}

/// Renames the mfro box to free. After a seek through the fragment index, qtdemux interprets the
/// indexed PTS as a DTS, which shifts the fragment's timestamps. Without the index, it scans the
/// fragment headers sequentially.
void disable_fragment_index(GstPadProbeInfo* probe_info) {
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe_info);
  if (gst_buffer_get_size(buffer) != 16 || gst_buffer_memcmp(buffer, 4, "mfro", 4) != 0) return;
  probe_info->data = buffer = gst_buffer_make_writable(buffer);
  gst_buffer_fill(buffer, 4, "free", 4);
}

}  // namespace

void patch_moov_box(Box moov, StreamKind kind) {
  clear_movie_duration(moov);
  for (const Box track : find_boxes(moov, "trak")) {
    if (get_track_kind(track, moov) == StreamKind::video) extend_track_duration(track, moov);
    if (get_track_kind(track, moov) == StreamKind::audio) patch_audio_sample_entry(track);
  }
  disable_unselected_tracks(moov, kind);
}

void install_qtdemux_probe(GstPad* sink_pad, StreamKind kind) {
  gst_pad_add_probe(
      sink_pad, static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BUFFER),
      [](GstPad*, GstPadProbeInfo* probe_info, gpointer user_data) {
        edit_moov_buffer(probe_info, [&](Box moov) {
          patch_moov_box(moov, static_cast<StreamKind>(GPOINTER_TO_INT(user_data)));
        });
        disable_fragment_index(probe_info);
        return GST_PAD_PROBE_OK;
      },
      GINT_TO_POINTER(kind), nullptr);
}

}  // namespace medit
