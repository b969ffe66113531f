#pragma once

#include "medit/gstutil/sync_pipeline.h"
#include "medit/plan/jpeg_frame.h"
#include "medit/plan/sampling_params.h"
#include "medit/timeline/cut_list.h"

namespace medit {

struct SampleRequest {
  std::string source_path;
  SamplingParams sampling_params;
  /// If `cut_list` is not null, the edited timeline is sampled instead of the source, with at least
  /// one frame from each cut, and timestamps are output times.
  const CutList* cut_list = nullptr;
  bool encode_as_jpeg = true;  ///< The value false selects raw video in kSampledFrameCaps.
  bool use_cache = true;       ///< The cache applies only to JPEG output without a cut list.

  [[nodiscard]] OptionSpecs get_option_specs() {
    return sampling_params.get_option_specs() +
           OptionSpecs{{"cache", "Cache JPEG frames between runs", &use_cache}};
  }
};

struct SampleSink {
  /// Receives the duration of the sampled video or edit, before the first frame.
  std::function<void(Time duration)> on_start;
  /// Receives each sampled frame in display order, with its PTS in the sampled video or edit.
  SampleCallback on_sample;
};

/// Passes the frames that `request` selects to `sink`. It decodes only the frames on which they
/// depend, in parallel on all cores.
void sample_video(const SampleRequest& request, const std::stop_token& stop_token,
                  const SampleSink& sink);

}  // namespace medit
