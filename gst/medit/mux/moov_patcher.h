#pragma once

#include "medit/demux/mp4/mp4_metadata.h"
#include "medit/mux/muxer.h"

namespace medit {

/// Corrects the moov box of the standard MP4 and QuickTime muxers, which write no rotation, an
/// invalid av1C box and a coarse timescale. The destructor removes its pad probe.
class MoovPatcher {
 public:
  /// Returns null unless `src_pad` is linked to such a muxer, either directly or through filters.
  [[nodiscard]] static std::unique_ptr<MoovPatcher> from_src_pad(GstPad* src_pad);

  explicit MoovPatcher(MuxerPads muxer_pads) : muxer_pads_{std::move(muxer_pads)} {}
  MoovPatcher(const MoovPatcher&) = delete;
  MoovPatcher& operator=(const MoovPatcher&) = delete;
  ~MoovPatcher();

  /// Installs the patch, sets the track's `timescale` unless the application has set one, and
  /// returns the caps to send to the muxer instead of `caps`. It must be called once, before the
  /// muxer receives caps. If `display_matrix` is empty, the muxer's matrix is not changed.
  [[nodiscard]] Caps configure_muxer(Caps caps, Bytes display_matrix, unsigned timescale);

 private:
  MuxerPads muxer_pads_;
  gulong probe_id_ = 0;
};

}  // namespace medit
