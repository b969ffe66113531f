#pragma once

#include "medit/dataset/video_finder.h"
#include "medit/mllm/predictor.h"
#include "medit/tasks/request_job.h"

namespace medit {

inline constexpr std::size_t kMessagesPerVideo = 3;
/// The columns that uniquely identify a row of generated messages.
inline const std::vector<std::string> kMessageKeyColumns{"video_id", "model"};

/// Returns up to kMessagesPerVideo distinct messages from `response_text`, which may be JSON or a
/// numbered or bulleted list.
[[nodiscard]] std::vector<std::string> parse_generated_messages(std::string_view response_text);

/// Returns a job that requests editing messages for each of `videos`. The jobs reference `videos`
/// and `teacher`.
[[nodiscard]] std::vector<RequestJob> make_message_jobs(const VideoFiles& videos,
                                                        const Predictor& teacher,
                                                        const std::string& prompt_file_path,
                                                        const DryRunCallback& on_dry_run);

}  // namespace medit
