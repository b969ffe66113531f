#pragma once

#include <filesystem>

#include "medit/dataset/video_finder.h"
#include "medit/eval/evaluation_set.h"
#include "medit/plan/sampling_params.h"
#include "medit/train/trainers.h"

namespace medit {

struct ExportRequest {
  std::filesystem::path output_directory;
  std::vector<Trainer> trainers;
  SamplingParams sampling_params;
  std::string prompt_file_path;
  std::vector<std::string> input_paths;  ///< The files that must not be overwritten.
};

struct ExportListener {
  std::function<void()> on_video_finished;
  /// Receives the error message for a row or a video that is skipped; the export continues.
  std::function<void(const std::string&)> on_error;
  std::function<void(const std::string&)> on_warning;
};

/// Writes each reference of `evaluation_set` as a row of TRAINER-SPLIT.jsonl, with the frames and
/// the prompt that a Predictor sends to an OpenAI-compatible server. Returns the row count of each
/// file, by path.
std::map<std::string, std::size_t> export_examples(const EvaluationSet& evaluation_set,
                                                   const VideoFiles& videos,
                                                   const ExportRequest& request,
                                                   const ExportListener& listener,
                                                   const std::stop_token& stop_token);

}  // namespace medit
