#pragma once

#include <vector>

#include "medit/util/time.h"

namespace medit {

/// The type of a packet, which determines whether decoding and stream copy can start at it.
enum class RandomAccessType {
  /// The packet is not a random access point.
  none,
  /// The keyframe of an open GOP. Decoding can start here; stream copy cannot, because decoder
  /// state carries over from the previous GOP.
  open_gop,
  /// An HEVC CRA picture. Decoding can start here, and so can stream copy if the leading pictures
  /// are dropped.
  cra,
  /// The keyframe of a closed GOP, such as an IDR picture. No later packet depends on an earlier
  /// one, so both decoding and stream copy can start here.
  closed_gop,
};

/// The properties of one video packet that the planners use.
struct PacketInfo {
  Time pts{};  ///< The presentation timestamp, in source time.
  RandomAccessType random_access_type = RandomAccessType::none;
  bool is_displayed = true;  ///< False for pre-roll and for frames that an edit list excludes.
  bool is_copyable =
      false;  ///< True if the packet is compatible with the output's sample description.
  bool should_verify = false;  ///< True if the packet must be decoded to check for corruption.
  /// If nonzero, the packet contains a hidden (alt-ref) frame whose content is from up to this many
  /// frames later.
  int lookahead_frame_count = 0;
  bool is_reference = true;  ///< True if other frames may reference this one.
};

/// Consecutive packets in decode order, starting at a random access point.
using PacketIndex = std::vector<PacketInfo>;

/// Sets `should_verify` on each displayed packet before `end_time` that is followed by a timestamp
/// gap of more than 1.5 * `frame_duration`. Such a frame either has a long duration by design, or
/// precedes corrupt data that the demuxer skipped without reporting it.
void mark_timestamp_gaps(PacketIndex& packets, Time end_time, Time frame_duration);

/// Clears `is_copyable` on each packet of the last GOP whose lookahead extends past the end of
/// `packets`, because its hidden frame may contain video from after the cut.
void mark_lookahead_uncopyable(PacketIndex& packets);

}  // namespace medit
