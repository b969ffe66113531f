#include "medit/demux/mp4/boxes.h"

#include <algorithm>

#include "medit/util/strings.h"

namespace medit {
namespace {

/// Returns whether the full box payload `box` has version 1, in which time fields are 64 bits wide.
bool has_64_bit_times(Box box) { return !box.empty() && box[0] == 1; }

/// Returns the payload of the tkhd box of `track` from the field at `offset` onwards. In version 1
/// of the box, the field starts `version_1_extra_bytes` later.
Box find_tkhd_field(Box track, std::size_t offset, std::size_t version_1_extra_bytes) {
  const Box header = find_box(track, "trak/tkhd");
  return skip_bytes(header, has_64_bit_times(header) ? offset + version_1_extra_bytes : offset);
}

/// Chapter titles are stored in a text track that another track's tref/chap box references.
bool is_chapter_track(Box track, Box moov) {
  const Box track_id_field = find_tkhd_field(track, 12, 8);
  return track_id_field.size() >= 4 &&
         std::ranges::any_of(find_boxes(moov, "trak"), [&](Box other_track) {
           const Box chapter_track_ids = find_box(other_track, "trak/tref/chap");
           return std::search(chapter_track_ids.begin(), chapter_track_ids.end(),
                              track_id_field.begin(),
                              track_id_field.begin() + 4) != chapter_track_ids.end();
         });
}

}  // namespace

std::vector<Box> find_boxes(Box boxes, std::string_view type) {
  std::vector<Box> matches;
  while (boxes.size() >= kBoxHeaderSize) {
    const std::size_t box_size = GST_READ_UINT32_BE(boxes.data());
    if (box_size < kBoxHeaderSize || box_size > boxes.size()) break;
    if (std::ranges::equal(boxes.subspan(4, 4), type)) matches.push_back(boxes.first(box_size));
    boxes = boxes.subspan(box_size);
  }
  return matches;
}

Box find_box(Box boxes, std::string_view path) {
  for (const std::string_view type : split_string(path, "/")) {
    const std::vector<Box> matches = find_boxes(boxes, type);
    boxes = matches.empty() ? Box{} : matches[0].subspan(kBoxHeaderSize);
  }
  return boxes;
}

Box skip_bytes(Box box, std::size_t byte_count) {
  return box.subspan(std::min(byte_count, box.size()));
}

std::uint32_t read_uint32(Box box, std::size_t offset) {
  return box.size() < offset + 4 ? 0 : GST_READ_UINT32_BE(&box[offset]);
}

std::uint32_t read_timescale(Box header) {
  return read_uint32(header, has_64_bit_times(header) ? 20 : 12);
}

Box find_duration_field(Box header) {
  const Box remaining_bytes = skip_bytes(header, has_64_bit_times(header) ? 24 : 16);
  return remaining_bytes.first(
      std::min<std::size_t>(remaining_bytes.size(), has_64_bit_times(header) ? 8 : 4));
}

std::uint64_t read_uint_field(Box field) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : field) value = value << 8 | byte;
  return value;
}

std::vector<Box> find_edit_duration_fields(Box track) {
  const Box edit_list = find_box(track, "trak/edts/elst");
  const std::size_t field_size = has_64_bit_times(edit_list) ? 8 : 4;
  const std::size_t entry_size = 2 * field_size + 4;
  std::vector<Box> fields;
  for (Box remaining_bytes = skip_bytes(edit_list, 8); remaining_bytes.size() >= entry_size;
       remaining_bytes = remaining_bytes.subspan(entry_size))
    fields.push_back(remaining_bytes.first(field_size));
  return fields;
}

std::optional<StreamKind> get_track_kind(Box track, Box moov) {
  const Box handler_field = skip_bytes(find_box(track, "trak/mdia/hdlr"), 8);
  if (handler_field.size() < 4 || is_chapter_track(track, moov)) return {};
  const std::string handler_type{handler_field.begin(), handler_field.begin() + 4};
  if (handler_type == "vide") return StreamKind::video;
  if (handler_type == "soun") return StreamKind::audio;
  if (!regex_search_icase("sbtl|text|subt|subp|clcp", handler_type).empty())
    return StreamKind::subtitle;
  return {};
}

Box find_sample_entry(Box track) {
  const Box entries = skip_bytes(find_box(track, "trak/mdia/minf/stbl/stsd"), 8);
  if (entries.size() < kBoxHeaderSize) return {};
  return entries.first(
      std::clamp<std::size_t>(GST_READ_UINT32_BE(entries.data()), kBoxHeaderSize, entries.size()));
}

Box find_video_extensions(Box track) {
  constexpr std::size_t kVisualSampleEntryBytes = 78;
  return skip_bytes(find_sample_entry(track), kBoxHeaderSize + kVisualSampleEntryBytes);
}

Box find_display_matrix(Box track) {
  constexpr std::size_t kMatrixBytes = 36;
  const Box remaining_bytes = find_tkhd_field(track, 40, 12);
  return remaining_bytes.size() < kMatrixBytes ? Box{} : remaining_bytes.first(kMatrixBytes);
}

void edit_moov_buffer(GstPadProbeInfo* probe_info, const std::function<void(Box moov)>& on_moov) {
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe_info);
  if (gst_buffer_memcmp(buffer, 4, "moov", 4) != 0) return;
  probe_info->data = buffer = gst_buffer_make_writable(buffer);
  GstMapInfo map_info;
  if (!gst_buffer_map(buffer, &map_info, GST_MAP_READWRITE)) return;
  on_moov(find_box({map_info.data, map_info.size}, "moov"));
  gst_buffer_unmap(buffer, &map_info);
}

}  // namespace medit
