#include "medit/demux/mp4/mp4_metadata.h"

#include <algorithm>
#include <format>
#include <map>

#include "medit/demux/file.h"
#include "medit/demux/mp4/boxes.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

/// The moov box of a 24-hour video is about a tenth of this size.
constexpr std::uint64_t kMaxMoovBytes = 1 << 30;
constexpr std::size_t kMaxTrackCount = 256;

GstVideoOrientationMethod get_matrix_orientation(Box matrix) {
  const auto read_element_sign = [&](std::size_t offset) {
    return std::clamp(static_cast<std::int32_t>(read_uint32(matrix, offset)) / 0x400, -1, 1);
  };
  static const std::map<std::array<int, 4>, GstVideoOrientationMethod> kOrientationsBySigns{
      {{0, 1, -1, 0}, GST_VIDEO_ORIENTATION_90R},   {{-1, 0, 0, -1}, GST_VIDEO_ORIENTATION_180},
      {{0, -1, 1, 0}, GST_VIDEO_ORIENTATION_90L},   {{-1, 0, 0, 1}, GST_VIDEO_ORIENTATION_HORIZ},
      {{1, 0, 0, -1}, GST_VIDEO_ORIENTATION_VERT},  {{0, 1, 1, 0}, GST_VIDEO_ORIENTATION_UL_LR},
      {{0, -1, -1, 0}, GST_VIDEO_ORIENTATION_UR_LL}};
  const auto match = kOrientationsBySigns.find(
      {read_element_sign(0), read_element_sign(4), read_element_sign(12), read_element_sign(16)});
  return match == kOrientationsBySigns.end() ? GST_VIDEO_ORIENTATION_IDENTITY : match->second;
}

Mp4Metadata::Video parse_video_track(Box track, Box moov) {
  const Box matrix = find_display_matrix(track);
  Mp4Metadata::Video video{read_timescale(find_box(track, "trak/mdia/mdhd")),
                           {matrix.begin(), matrix.end()},
                           get_matrix_orientation(matrix)};
  std::uint64_t edit_list_ticks = 0;
  for (const Box field : find_edit_duration_fields(track))
    edit_list_ticks += read_uint_field(field);
  if (const std::uint32_t timescale = read_timescale(find_box(moov, "mvhd"));
      edit_list_ticks > 0 && timescale > 0 && find_box(moov, "mvex").empty()) {
    video.edit_list_end_time = Time{std::min<std::uint64_t>(
        gst_util_uint64_scale(edit_list_ticks, GST_SECOND, timescale), kMaxTime.count())};
  }
  const auto read_coordinates = [](Box box, std::size_t offset) {
    return GstVideoMasteringDisplayInfoCoordinates{
        static_cast<guint16>(read_uint32(box, offset) >> 16),
        static_cast<guint16>(read_uint32(box, offset))};
  };
  if (const Box mdcv = find_box(find_video_extensions(track), "mdcv"); !mdcv.empty()) {
    // The box stores the primaries in the order green, blue, red.
    video.mastering_display_info = {
        {read_coordinates(mdcv, 8), read_coordinates(mdcv, 0), read_coordinates(mdcv, 4)},
        read_coordinates(mdcv, 12),
        read_uint32(mdcv, 16),
        read_uint32(mdcv, 20)};
  }
  if (const Box clli = find_box(find_video_extensions(track), "clli"); !clli.empty()) {
    video.content_light_level = {read_coordinates(clli, 0).x, read_coordinates(clli, 0).y};
  }
  return video;
}

/// Reads the first sample of the timecode track `track`, which is the start timecode in frames.
StartTimecode read_start_timecode(Box track, File& file) {
  const Box sample_entry = find_sample_entry(track);
  FrameRate frame_rate{static_cast<int>(read_uint32(sample_entry, 24)),
                       static_cast<int>(read_uint32(sample_entry, 28))};
  const Box co64 = find_box(track, "trak/mdia/minf/stbl/co64");
  const std::uint64_t sample_offset =
      co64.empty() ? read_uint32(find_box(track, "trak/mdia/minf/stbl/stco"), 8)
                   : std::uint64_t{read_uint32(co64, 8)} << 32 | read_uint32(co64, 12);
  if (frame_rate.denominator <= 0 || frame_rate.numerator < frame_rate.denominator ||
      frame_rate.get_nominal_fps() > 1000 || sample_offset == 0)
    return {};
  // Cameras write 2997/100 for 30000/1001.
  frame_rate = parse_frame_rate(
      std::format("{:.3f}", static_cast<double>(frame_rate.numerator) / frame_rate.denominator));
  const auto start_frame_index =
      static_cast<std::int32_t>(GST_READ_UINT32_BE(file.read_bytes(sample_offset, 4).data()));
  return {frame_rate.convert_frames_to_time(std::max(start_frame_index, 0)),
          (read_uint32(sample_entry, 20) & 1) != 0, true};
}

void parse_tracks(Box moov, File& file, Mp4Metadata& metadata) {
  const std::vector<Box> tracks = find_boxes(moov, "trak");
  if (tracks.size() > kMaxTrackCount)
    throw Error{ErrorCode::unsupported_format, "track count {} exceeds the limit of {} tracks",
                tracks.size(), kMaxTrackCount};
  for (const Box track : tracks) {
    if (const auto kind = get_track_kind(track, moov)) {
      const StreamId stream_id{*kind, metadata.track_counts.get_count(*kind)++};
      if (const Box name_box = find_box(track, "trak/udta/name");
          !name_box.empty() && name_box[0] != 0)
        metadata.track_titles[stream_id] = take_string(
            g_utf8_make_valid(std::string{name_box.begin(), name_box.end()}.c_str(), -1));
      if (kind == StreamKind::video)
        metadata.video_tracks.push_back(parse_video_track(track, moov));
      continue;
    }
    const Box sample_entry = find_sample_entry(track);
    const std::string fourcc =
        sample_entry.empty()
            ? ""
            : std::string{sample_entry.begin() + 4, sample_entry.begin() + kBoxHeaderSize};
    if (fourcc == "tmcd" && !metadata.start_timecode.is_known)
      metadata.start_timecode = read_start_timecode(track, file);
    metadata.track_counts.unsupported_tracks.push_back(
        fourcc == "tmcd" ? "the timecode track" : "the data track " + quote_text(fourcc));
  }
}

}  // namespace

/// Cameras append proprietary trailers, so a box that extends past the end of `file` indicates
/// truncation only if it is an mdat, moov or moof box.
Mp4Metadata parse_mp4_metadata(File& file) {
  Mp4Metadata metadata;
  for (std::uint64_t offset = 0; offset + kBoxHeaderSize <= file.get_size();) {
    const Bytes header = file.read_bytes(offset, 16);
    const std::string box_type{&header[4], &header[kBoxHeaderSize]};
    std::uint64_t box_size = GST_READ_UINT32_BE(header.data());
    if (box_size == 1) box_size = GST_READ_UINT64_BE(&header[kBoxHeaderSize]);
    if (box_size < kBoxHeaderSize) break;
    if (box_size > file.get_size() - offset) {
      if (box_type == "mdat" || box_type == "moov" || box_type == "moof")
        metadata.declared_size = offset + box_size;
      break;
    }
    if (box_type == "moov" && box_size < kMaxMoovBytes && metadata.video_tracks.empty()) {
      Bytes moov = file.read_bytes(offset + kBoxHeaderSize, box_size - kBoxHeaderSize);
      parse_tracks(moov, file, metadata);
    }
    offset += box_size;
  }
  return metadata;
}

}  // namespace medit
