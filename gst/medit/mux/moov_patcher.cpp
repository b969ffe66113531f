#include "medit/mux/moov_patcher.h"

#include <algorithm>

#include "medit/demux/mp4/boxes.h"
#include "medit/gstutil/caps.h"
#include "medit/util/log.h"

namespace medit {
namespace {

/// The number of zero bytes that the muxer incorrectly writes before the AV1 codec data.
constexpr std::size_t kAv1ZeroPrefixBytes = 5;

/// The values to write into the moov box. The size of the box must not change, because the chunk
/// offsets may depend on it.
struct MoovPatch {
  Bytes display_matrix;
  Bytes av1_config_record;

  void patch_video_track(Box moov) const {
    for (const Box track : find_boxes(moov, "trak")) {
      if (get_track_kind(track, moov) != StreamKind::video) continue;
      if (find_display_matrix(track).size() == display_matrix.size())
        std::ranges::copy(display_matrix, find_display_matrix(track).begin());
      for (const Box box : find_boxes(find_video_extensions(track), "av1C"))
        replace_av1_record(box);
      return;
    }
  }

  /// Rewrites the av1C box `box` with `av1_config_record`. The muxer's zero prefix and the padding
  /// of the placeholder codec data leave space for an empty free box after it.
  void replace_av1_record(Box box) const {
    if (av1_config_record.empty() || box.size() != av1_config_record.size() + 2 * kBoxHeaderSize)
      return;
    GST_WRITE_UINT32_BE(box.data(), kBoxHeaderSize + av1_config_record.size());
    std::ranges::copy(av1_config_record, &box[kBoxHeaderSize]);
    std::ranges::copy(Bytes{0, 0, 0, kBoxHeaderSize, 'f', 'r', 'e', 'e'},
                      box.last(kBoxHeaderSize).begin());
  }
};

}  // namespace

std::unique_ptr<MoovPatcher> MoovPatcher::from_src_pad(GstPad* src_pad) {
  MuxerPads muxer_pads = find_downstream_muxer(src_pad);
  if (!muxer_pads.sink_pad ||
      G_OBJECT_TYPE_NAME(muxer_pads.sink_pad.get()) != std::string_view{"GstQTMuxPad"})
    return {};
  return std::make_unique<MoovPatcher>(std::move(muxer_pads));
}

MoovPatcher::~MoovPatcher() {
  if (probe_id_ != 0) gst_pad_remove_probe(muxer_pads_.src_pad.get(), probe_id_);
}

Caps MoovPatcher::configure_muxer(Caps caps, Bytes display_matrix, unsigned timescale) {
  guint current_timescale = 0;
  g_object_get(muxer_pads_.sink_pad.get(), "trak-timescale", &current_timescale, nullptr);
  if (current_timescale == 0)
    g_object_set(muxer_pads_.sink_pad.get(), "trak-timescale", timescale, nullptr);

  auto patch = std::make_unique<MoovPatch>(MoovPatch{std::move(display_matrix)});
  if (get_media_type(caps) == "video/x-av1") {
    const MappedBuffer codec_data{get_codec_data(caps)};
    patch->av1_config_record.assign(codec_data.get_bytes().begin(), codec_data.get_bytes().end());
  }
  if (!patch->av1_config_record.empty())
    set_codec_data(caps,
                   Bytes(patch->av1_config_record.size() + kBoxHeaderSize - kAv1ZeroPrefixBytes));
  MEDIT_INFO(mux, "configured the MP4 muxer: trak-timescale={}; patch matrix: {}; patch av1C: {}",
             current_timescale == 0 ? timescale : current_timescale, !patch->display_matrix.empty(),
             !patch->av1_config_record.empty());
  probe_id_ = gst_pad_add_probe(
      muxer_pads_.src_pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* probe_info, gpointer user_data) {
        edit_moov_buffer(probe_info, [&](Box moov) {
          static_cast<const MoovPatch*>(user_data)->patch_video_track(moov);
        });
        return GST_PAD_PROBE_OK;
      },
      patch.release(), [](gpointer user_data) { delete static_cast<MoovPatch*>(user_data); });
  return caps;
}

}  // namespace medit
