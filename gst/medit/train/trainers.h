#pragma once

#include <array>

#include "medit/mllm/provider.h"

/// The row formats of the supported training frameworks.
namespace medit {

struct TrainingExample {
  std::string video_id;
  ChatRequest request;
  std::vector<std::string> image_paths;  ///< The path of each frame of `request`.
  std::vector<TimeRange> reference_ranges;
  Time video_duration{};
};

struct Trainer {
  const char* name;
  Json (*build_row)(const TrainingExample&);
};

extern const std::array<Trainer, 3> kTrainers;

/// Returns the first substring of `text` that a trainer or a tokenizer would interpret as a media
/// placeholder or a control token, or "" if there is none. Such tokens cannot be escaped.
[[nodiscard]] std::string find_reserved_token(std::string_view text);

}  // namespace medit
