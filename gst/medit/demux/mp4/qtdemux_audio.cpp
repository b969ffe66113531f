#include "medit/demux/mp4/qtdemux_audio.h"

#include <algorithm>
#include <array>
#include <bit>

#include "medit/codec/bits.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using namespace std::string_view_literals;

/// The size of the fixed part of an audio sample entry, indexed by the entry's version.
constexpr std::array<std::size_t, 3> kSampleEntryBytesByVersion{36, 52, 72};
constexpr std::size_t kVersionOffset = 16;
constexpr std::size_t kChannelCountOffset = 24;
constexpr std::size_t kCompressionIdOffset = 28;
constexpr std::size_t kSampleRateOffset = 32;

std::string get_entry_fourcc(Box sample_entry) {
  return {sample_entry.begin() + 4, sample_entry.begin() + kBoxHeaderSize};
}

/// Renames each chan box to free. qtdemux 1.22 ignores the box, and 1.28 swaps the centre and LFE
/// channels for the most common layout. Without it, both output PCM in the default channel order.
void disable_channel_layout_box(Box extension_boxes) {
  for (const Box box : find_boxes(extension_boxes, "chan")) std::ranges::copy("free"sv, &box[4]);
}

/// Rewrites `sample_entry` as a version 2 lpcm entry if an enda box marks its 32-bit or 64-bit
/// samples as little-endian. qtdemux 1.22 ignores that box for these formats, but applies the flags
/// of a version 2 entry, which fits in the space of the original entry and its `extension_boxes`.
void rewrite_little_endian_entry(Box sample_entry, Box extension_boxes) {
  enum LpcmFlags : unsigned { kFloat = 1, kSigned = 4, kPacked = 8 };
  const std::string fourcc = get_entry_fourcc(sample_entry);
  if (regex_search_icase("^(in32|fl32|fl64)$", fourcc).empty() ||
      sample_entry.size() < kSampleEntryBytesByVersion[2] ||
      read_uint_field(find_box(extension_boxes, "wave/enda")) == 0)
    return;
  const unsigned channel_count = read_uint32(sample_entry, kChannelCountOffset) >> 16;
  const unsigned bit_depth = fourcc == "fl64" ? 64 : 32;
  const auto sample_rate_bits =
      std::bit_cast<std::uint64_t>(read_uint32(sample_entry, kSampleRateOffset) / 65536.0);
  BitWriter field_writer;
  for (const unsigned constant : {0x20000U, 0U, 0x30010U, 0U, 0x10000U, 72U})
    field_writer.write_bits(constant, 32);
  field_writer.write_bits(sample_rate_bits >> 32, 32);
  field_writer.write_bits(sample_rate_bits & 0xFFFFFFFF, 32);
  for (const unsigned field_value :
       {channel_count, 0x7F000000U, bit_depth, 0U + kPacked + (fourcc == "in32" ? kSigned : kFloat),
        channel_count * bit_depth / 8, 1U})
    field_writer.write_bits(field_value, 32);
  std::ranges::copy("lpcm"sv, &sample_entry[4]);
  std::ranges::fill(skip_bytes(sample_entry, kVersionOffset), 0);
  std::ranges::copy(field_writer.take_bytes(), &sample_entry[kVersionOffset]);
}

/// Clears the compression ID of a PCM `sample_entry`. If the ID marks the audio as packetised,
/// qtdemux reads one sample at a time, and 1.22 assigns the same timestamp to all of them.
/// Otherwise it reads complete chunks.
void enable_chunked_pcm_reads(Box sample_entry, Box track) {
  const Box stts = find_box(track, "trak/mdia/minf/stbl/stts");
  const bool has_unit_sample_duration = read_uint32(stts, 4) == 1 && read_uint32(stts, 12) == 1;
  if (has_unit_sample_duration &&
      !regex_search_icase("^(lpcm|twos|sowt|in24|in32|fl32|fl64)$", get_entry_fourcc(sample_entry))
           .empty())
    std::ranges::fill(sample_entry.subspan(kCompressionIdOffset, 2), 0);
}

}  // namespace

void patch_audio_sample_entry(Box track) {
  const Box sample_entry = find_sample_entry(track);
  const std::size_t version = read_uint32(sample_entry, kVersionOffset) >> 16;
  if (version >= kSampleEntryBytesByVersion.size() ||
      sample_entry.size() < kSampleEntryBytesByVersion[version])
    return;
  const Box extension_boxes = skip_bytes(sample_entry, kSampleEntryBytesByVersion[version]);
  disable_channel_layout_box(extension_boxes);
  if (version < 2) rewrite_little_endian_entry(sample_entry, extension_boxes);
  enable_chunked_pcm_reads(sample_entry, track);
}

}  // namespace medit
