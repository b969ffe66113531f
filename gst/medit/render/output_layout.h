#pragma once

#include "medit/render/output_format.h"
#include "medit/render/render.h"

namespace medit {

/// Describes the container and the tracks of a render's output.
struct OutputLayout {
  const OutputFormat* format = nullptr;
  std::vector<std::string> input_paths;  ///< The files that the output must not overwrite.
  std::vector<std::string> pad_names;    ///< The pads of meditsplice to link to the muxer.
  unsigned mp4_timescale = 0;
  std::vector<std::string> warnings;
};

/// Opens the sources of `options.cut_list` through `cache`, and selects their tracks.
[[nodiscard]] OutputLayout plan_output_layout(const RenderOptions& options, RenderCache& cache);

}  // namespace medit
