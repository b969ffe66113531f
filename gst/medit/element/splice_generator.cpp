#include "medit/element/splice_generator.h"

#include "medit/audio/audio_encoder.h"
#include "medit/element/error_reporter.h"
#include "medit/mux/muxer.h"
#include "medit/splice/plan_summary.h"
#include "medit/splice/splice.h"

namespace medit {

Time SpliceGenerator::get_timestamp_offset(GstPad* pad) const {
  return g_str_equal(GST_PAD_NAME(pad), "video") ? kSpliceTimestampOffset : 0s;
}

void SpliceGenerator::generate_video(const Request& request) {
  EditSession& session = get_session();
  enable_muxer_queueing(request.pad);
  moov_patcher_ = MoovPatcher::from_src_pad(request.pad);
  const DownstreamCaps downstream_caps{Caps{gst_pad_peer_query_caps(request.pad, nullptr)},
                                       moov_patcher_ != nullptr};
  SpliceConfig splice_config =
      build_splice_config(session, settings_, downstream_caps, request.stop_token);
  for (const std::string& warning : splice_config.warnings) post_warning(get_element(), warning);
  gst_element_post_message(get_element(),
                           make_plan_message(get_element(), session.get_timeline(), splice_config));

  const MediaFile& first_source = session.get_first_source();
  const Bytes display_matrix = splice_config.should_apply_orientation
                                   ? Bytes{}
                                   : first_source.get_video_metadata().display_matrix;
  Caps mp4_caps;
  run_splice(session, splice_config, downstream_caps, request.stop_token, [&](Sample packet) {
    if (moov_patcher_ && !mp4_caps)
      mp4_caps = moov_patcher_->configure_muxer(packet.caps, display_matrix,
                                                first_source.get_mp4_timescale());
    request.on_sample({moov_patcher_ ? mp4_caps : packet.caps, std::move(packet.buffer)});
  });
}

void SpliceGenerator::generate_audio(const Request& request, const AudioSettings& audio_settings) {
  encode_audio(get_session(), audio_settings, settings_.quality,
               Caps{gst_pad_peer_query_caps(request.pad, nullptr)}, request.stop_token,
               request.on_sample, std::bind_front(post_warning, get_element()));
}

}  // namespace medit
