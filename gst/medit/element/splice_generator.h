#pragma once

#include "medit/element/edit_generator.h"
#include "medit/mux/moov_patcher.h"
#include "medit/splice/splice_config.h"

namespace medit {

/// Generates the compressed streams of meditsplice.
class SpliceGenerator final : public EditGenerator {
 public:
  SpliceGenerator(GstElement* element, EditOptions options, SpliceSettings settings)
      : EditGenerator{element, std::move(options)}, settings_{std::move(settings)} {}

  [[nodiscard]] bool is_completion_required() const override { return true; }
  [[nodiscard]] Time get_timestamp_offset(GstPad* pad) const override;

 protected:
  void generate_video(const Request& request) override;
  void generate_audio(const Request& request, const AudioSettings& audio_settings) override;

 private:
  const SpliceSettings settings_;
  /// The patcher outlives generate_video(), because the muxer writes its header after the last
  /// packet.
  std::unique_ptr<MoovPatcher> moov_patcher_;
};

}  // namespace medit
