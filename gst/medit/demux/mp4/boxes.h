#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "medit/demux/stream_id.h"
#include "medit/gstutil/gst_ref.h"

/// Accessors for the fields of MP4 and QuickTime boxes that standard elements ignore or handle
/// incorrectly.
namespace medit {

using Box = std::span<std::uint8_t>;
inline constexpr std::size_t kBoxHeaderSize = 8;

/// Returns each box of `type` in the sequence `boxes`, including its header.
[[nodiscard]] std::vector<Box> find_boxes(Box boxes, std::string_view type);
/// Returns the payload of the first box at `path`, such as "mdia/hdlr", or an empty span.
[[nodiscard]] Box find_box(Box boxes, std::string_view path);
/// Returns `box` without its first `byte_count` bytes, or an empty span if it is shorter.
[[nodiscard]] Box skip_bytes(Box box, std::size_t byte_count);

/// Returns the big-endian 32-bit integer at `offset`, or 0 if it extends past the end of `box`.
[[nodiscard]] std::uint32_t read_uint32(Box box, std::size_t offset);
/// Returns the timescale, in ticks per second, from `header`, the payload of an mvhd or mdhd box.
[[nodiscard]] std::uint32_t read_timescale(Box header);
/// Returns the duration field of `header`, the payload of an mvhd or mdhd box.
[[nodiscard]] Box find_duration_field(Box header);
/// Returns the value of `field`, a big-endian unsigned integer of up to 8 bytes.
[[nodiscard]] std::uint64_t read_uint_field(Box field);

// In the following functions, `track` is a trak box including its header, and `moov` is the
// payload of the moov box.

/// Returns the StreamKind of `track`, or nullopt for a chapter, timecode or data track.
[[nodiscard]] std::optional<StreamKind> get_track_kind(Box track, Box moov);
/// Returns the first sample entry in the stsd box of `track`, including its header.
[[nodiscard]] Box find_sample_entry(Box track);
/// Returns the child boxes of the first sample entry of `track`, which must be a video track.
[[nodiscard]] Box find_video_extensions(Box track);
/// Returns the segment_duration field of each entry in the edit list of `track`.
[[nodiscard]] std::vector<Box> find_edit_duration_fields(Box track);
/// Returns the 36-byte display matrix of `track`, or an empty span if its tkhd box is truncated.
[[nodiscard]] Box find_display_matrix(Box track);

/// If the buffer of `probe_info` is a moov box, makes it writable and passes its payload to
/// `on_moov`.
void edit_moov_buffer(GstPadProbeInfo* probe_info, const std::function<void(Box moov)>& on_moov);

}  // namespace medit
