#include "medit/demux/container.h"

#include <gst/base/gsttypefindhelper.h>

#include <bit>
#include <map>

#include "medit/demux/file.h"
#include "medit/gstutil/caps.h"
#include "medit/gstutil/elements.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// Returns the end offset of the Segment element, which follows the EBML header, or 0 if its size
/// is unknown, as in live recordings.
std::uint64_t read_declared_matroska_size(File& file) {
  constexpr std::uint64_t kElementIdBytes = 4;
  std::uint64_t end_offset = 0;
  for (int element_index = 0; element_index < 2; ++element_index) {
    const Bytes size_field = file.read_bytes(end_offset + kElementIdBytes, 8);
    const int size_field_bytes = std::countl_zero(size_field[0]) + 1;
    if (size_field_bytes > 8) return 0;
    const std::uint64_t unknown_size = (std::uint64_t{1} << 7 * size_field_bytes) - 1;
    const std::uint64_t element_size =
        GST_READ_UINT64_BE(size_field.data()) >> (64 - 8 * size_field_bytes) & unknown_size;
    if (element_size == unknown_size) return 0;
    end_offset += kElementIdBytes + size_field_bytes + element_size;
  }
  return end_offset;
}

std::uint64_t read_declared_riff_size(File& file) {
  const std::uint32_t chunk_size = GST_READ_UINT32_LE(file.read_bytes(4, 4).data());
  return chunk_size == UINT32_MAX ? 0 : chunk_size + std::uint64_t{8};
}

/// Returns the 32 most significant bits of the first PCR of each PID in `data`, which is a chunk of
/// a transport stream with packets of `packet_size` bytes.
std::map<unsigned, std::uint32_t> find_first_pcrs(const Bytes& data, std::size_t packet_size) {
  constexpr std::uint8_t kSyncByte = 0x47;
  std::map<unsigned, std::uint32_t> pcr_by_pid;
  for (std::size_t offset = 0; offset + 2 * packet_size < data.size();) {
    const std::uint8_t* packet = &data[offset];
    const bool is_synchronized = packet[0] == kSyncByte && packet[packet_size] == kSyncByte &&
                                 packet[2 * packet_size] == kSyncByte;
    offset += is_synchronized ? packet_size : 1;
    const bool has_pcr =
        is_synchronized && (packet[3] & 0x20) != 0 && packet[4] >= 7 && (packet[5] & 0x10) != 0;
    if (has_pcr)
      pcr_by_pid.try_emplace(GST_READ_UINT16_BE(&packet[1]) & 0x1FFF,
                             GST_READ_UINT32_BE(&packet[6]));
  }
  return pcr_by_pid;
}

/// Returns whether the PCRs at evenly spaced offsets of `file` never decrease. If the PCR wraps or
/// resets, tsdemux assigns a different timestamp to the same frame after each seek.
bool is_pcr_monotonic(File& file, std::size_t packet_size) {
  constexpr std::uint64_t kProbeIntervalCount = 32;
  constexpr std::uint64_t kProbeBytes = 128 << 10;
  std::map<unsigned, std::uint32_t> last_pcr_by_pid;
  for (std::uint64_t probe_index = 0; probe_index <= kProbeIntervalCount; ++probe_index) {
    const std::uint64_t offset = (file.get_size() - std::min(file.get_size(), kProbeBytes)) *
                                 probe_index / kProbeIntervalCount;
    for (const auto& [pid, pcr] :
         find_first_pcrs(file.read_bytes(offset, kProbeBytes), packet_size)) {
      if (std::exchange(last_pcr_by_pid[pid], pcr) > pcr) return false;
    }
  }
  return true;
}

Caps detect_container_caps(File& file) {
  constexpr std::uint64_t kMaxTypeFindBytes = 256 << 10;
  const Bytes header_bytes = file.read_bytes(0, std::min(file.get_size(), kMaxTypeFindBytes));
  GstTypeFindProbability probability = GST_TYPE_FIND_NONE;
  Caps caps{gst_type_find_helper_for_data(nullptr, header_bytes.data(), header_bytes.size(),
                                          &probability)};
  if (!caps || probability < GST_TYPE_FIND_POSSIBLE) {
    throw Error{ErrorCode::unsupported_format, "not a video file: unknown container format"};
  }
  return caps;
}

}  // namespace

Container identify_container(const std::string& path) {
  File file{path};
  if (file.get_size() == 0) throw Error{ErrorCode::unsupported_format, "the file is empty"};
  const Caps caps = detect_container_caps(file);
  // Playlists reference other files and URLs, which a source must not be able to access.
  if (get_media_type(caps).starts_with("text/") || get_media_type(caps) == "application/x-hls" ||
      get_media_type(caps).ends_with("+xml")) {
    throw Error{ErrorCode::unsupported_format, "not a video file: {} is a text or playlist format",
                get_media_type(caps)};
  }

  Container container{.path = path};
  container.demuxer_factory =
      find_factory_name(GST_ELEMENT_FACTORY_TYPE_DEMUXER, caps).value_or("");
  if (container.demuxer_factory.empty() && get_media_type(caps).starts_with("video/")) {
    container.parser_factory =
        find_factory_name(GST_ELEMENT_FACTORY_TYPE_PARSER, caps).value_or("");
  }
  if (container.demuxer_factory.empty() && container.parser_factory.empty()) {
    throw Error{ErrorCode::unsupported_format,
                "not a video file: no installed demuxer or video parser supports the format {}",
                describe_format(caps)};
  }

  // gst-libav's demuxers seek inaccurately, and may loop indefinitely at the end of the file.
  if (container.demuxer_factory.starts_with("avdemux_")) {
    throw Error{ErrorCode::unsupported_format,
                "the container format {} cannot be cut; remux the file to Matroska or MP4",
                describe_format(caps)};
  }

  container.can_seek = !container.demuxer_factory.empty();
  std::uint64_t declared_size = 0;
  if (container.demuxer_factory == "qtdemux") {
    container.family = Container::Family::quicktime;
    container.mp4_metadata = parse_mp4_metadata(file);
    declared_size = container.mp4_metadata.declared_size;
  } else if (container.demuxer_factory == "matroskademux") {
    container.family = Container::Family::matroska;
    declared_size = read_declared_matroska_size(file);
  } else if (container.demuxer_factory == "tsdemux") {
    container.can_seek = is_pcr_monotonic(file, std::max(get_int_field(caps, "packetsize"), 188));
  } else if (container.demuxer_factory == "avidemux") {
    declared_size = read_declared_riff_size(file);
  }
  if (declared_size > file.get_size()) {
    throw Error{ErrorCode::corrupt_stream,
                "the file is truncated: its size is {} bytes, but the container declares {} bytes",
                file.get_size(), declared_size};
  }
  const bool has_demuxer = !container.demuxer_factory.empty();
  MEDIT_INFO(demux, "{}: detected {}; selected {} {}", path, get_media_type(caps),
             has_demuxer ? "demuxer" : "parser",
             has_demuxer ? container.demuxer_factory : container.parser_factory);
  if (!container.can_seek) {
    MEDIT_INFO(demux, "{}: seeking is disabled: {}", path,
               has_demuxer ? "the PCR wraps or resets" : "an elementary stream has no index");
  }
  return container;
}

}  // namespace medit
