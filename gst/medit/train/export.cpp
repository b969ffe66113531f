#include "medit/train/export.h"

#include <format>
#include <fstream>
#include <span>

#include "medit/batch/output_names.h"
#include "medit/sampling/frame_directory_writer.h"
#include "medit/tasks/frame_loader.h"
#include "medit/util/atomic_file.h"
#include "medit/util/filesystem.h"
#include "medit/util/log.h"
#include "medit/util/records/journal.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

/// An output file whose rows are written incrementally, because they are too large to buffer.
struct RowFile {
  RowFile(const std::string& path, const std::vector<std::string>& input_paths)
      : atomic_file{path, input_paths}, stream{atomic_file.get_temporary_path()} {}

  AtomicFile atomic_file;
  std::ofstream stream;
  std::size_t row_count = 0;
};

/// Returns the "split" column of `row` as a file name component: "train" by default, and "" if it
/// has no character that is valid in one.
std::string get_split_name(const Row& row) {
  const std::string split_name =
      with_error_context(row.get_location(), [&] { return row.columns.get_identifier("split"); });
  return split_name.empty() ? "train" : to_lowercase(make_slug(split_name, 40));
}

class Exporter {
 public:
  Exporter(const ExportRequest& request, const ExportListener& listener)
      : request_{request},
        listener_{listener},
        prompt_{load_edit_prompt(request.prompt_file_path)},
        sampling_params_{request.sampling_params} {
    sampling_params_.max_frame_count = kOpenAiLimits.max_frame_count;
    create_output_directory(request.output_directory);
  }

  /// Exports the references of `cases`, which must all belong to `video`.
  void export_video(std::span<const EvaluationSet::EvaluationCase> cases, const VideoFile& video,
                    const std::stop_token& stop_token) {
    video.throw_if_error();
    SampledFrames sampled_frames = load_frames(video.path, sampling_params_, stop_token);
    if (sampling_params_.has_automatic_rate())
      sampled_frames.frames = subsample_to_limits(sampled_frames.frames, kOpenAiLimits);
    MEDIT_INFO(train, "{}: exporting {} with {}", video.path, format_count(cases.size(), "case"),
               format_count(sampled_frames.frames.size(), "frame"));
    TrainingExample example{.video_id = cases[0].dataset_case.video_id,
                            .video_duration = sampled_frames.range.end};
    example.image_paths = write_frames(example.video_id, sampled_frames.frames);
    for (const EvaluationSet::EvaluationCase& evaluation_case : cases) {
      example.request = build_edit_request(prompt_, sampled_frames.frames, sampled_frames.range,
                                           evaluation_case.dataset_case.message);
      for (const ResolvedRow& reference : evaluation_case.references) {
        example.reference_ranges = reference.resolved_cuts.ranges;
        for (TimeRange& range : example.reference_ranges)
          range.end = std::min(range.end, example.video_duration);
        const std::string rejection_reason = find_rejection_reason(*reference.row, example);
        if (rejection_reason.empty()) {
          write_rows(*reference.row, example);
        } else {
          listener_.on_error(
              std::format("{}: {}", reference.row->get_location(), rejection_reason));
        }
      }
    }
  }

  std::map<std::string, std::size_t> commit_files() {
    std::map<std::string, std::size_t> row_counts;
    for (auto& [path, row_file] : files_by_path_) {
      if (!row_file.stream.flush())
        throw Error{ErrorCode::write_failed, "{}: cannot be written: {}", path,
                    row_file.atomic_file.probe_write_error()};
      row_counts[path] = row_file.row_count;
    }
    for (auto& [path, row_file] : files_by_path_) row_file.atomic_file.commit_file();
    for (const Trainer& trainer : request_.trainers) remove_stale_splits(trainer);
    return row_counts;
  }

 private:
  /// Removes the files of `trainer` that this export did not write and that contain an exported
  /// video. Otherwise a video whose split has changed would be in both splits.
  void remove_stale_splits(const Trainer& trainer) const {
    const auto is_exported_row = [&](const Json& row) {
      return row.find("images") &&
             exported_video_ids_.contains(
                 row.find("extra_info").value_or(row).get_identifier("video_id"));
    };
    for (const fs::path& path : fs::directory_iterator{request_.output_directory}) {
      if (path.filename().native().starts_with(std::format("{}-", trainer.name)) &&
          path.extension() == ".jsonl" && !files_by_path_.contains(path) &&
          std::ranges::any_of(read_journal(path), is_exported_row)) {
        fs::remove(path);
        listener_.on_warning(path.native() +
                             ": removed, because its videos were exported to another split");
      }
    }
  }

  /// Writes `frames` and returns their paths. The directory name contains a hash of the contents,
  /// so that the frames of an earlier export are not overwritten.
  [[nodiscard]] std::vector<std::string> write_frames(const std::string& video_id,
                                                      const std::vector<JpegFrame>& frames) const {
    std::string hash_input = video_id;
    for (const JpegFrame& frame : frames)
      hash_input += format_time_label(frame) + compute_digest(*frame.jpeg_data, 16);
    // The paths are absolute, because trainers resolve relative ones against their working
    // directory.
    FrameDirectoryWriter writer{
        fs::canonical(request_.output_directory) / "frames" /
        std::format("{}_{}", make_slug(video_id, 40), compute_digest(hash_input, 12))};
    std::vector<std::string> image_paths;
    image_paths.reserve(frames.size());
    for (const JpegFrame& frame : frames) image_paths.push_back(writer.add_frame(frame));
    writer.commit_frames();
    return image_paths;
  }

  static std::string find_rejection_reason(const Row& row, const TrainingExample& example) {
    const std::string reserved_token =
        find_reserved_token(std::get<std::string>(example.request.parts.back()));
    if (row.message.empty()) return "\"message\" is missing";
    if (get_split_name(row).empty()) return "\"split\" must be a name such as train or validation";
    if (!reserved_token.empty())
      return std::format("the prompt contains the reserved token {}, which trainers cannot escape",
                         quote_text(reserved_token));
    if (std::ranges::any_of(row.cut_list.cuts,
                            [](const Cut& cut) { return !cut.source_path.empty(); }))
      return "a cut references another source video, whose frames are not in the request";
    if (std::ranges::any_of(example.reference_ranges,
                            [&](TimeRange range) { return range.start >= example.video_duration; }))
      return "a cut starts past the end of its video";
    return "";
  }

  void write_rows(const Row& row, const TrainingExample& example) {
    const std::string split_name = get_split_name(row);
    exported_video_ids_.insert(example.video_id);
    for (const Trainer& trainer : request_.trainers) {
      const std::string path =
          request_.output_directory / std::format("{}-{}.jsonl", trainer.name, split_name);
      RowFile& row_file =
          files_by_path_.try_emplace(path, path, request_.input_paths).first->second;
      row_file.stream << trainer.build_row(example).serialize() << '\n';
      ++row_file.row_count;
    }
  }

  const ExportRequest& request_;
  const ExportListener& listener_;
  Prompt prompt_;
  SamplingParams sampling_params_;
  std::map<std::string, RowFile> files_by_path_;
  std::set<std::string> exported_video_ids_;
};

}  // namespace

std::map<std::string, std::size_t> export_examples(const EvaluationSet& evaluation_set,
                                                   const VideoFiles& videos,
                                                   const ExportRequest& request,
                                                   const ExportListener& listener,
                                                   const std::stop_token& stop_token) {
  Exporter exporter{request, listener};
  for (auto group_begin = evaluation_set.get_cases().begin();
       group_begin != evaluation_set.get_cases().end();) {
    const auto group_end =
        std::ranges::upper_bound(evaluation_set.get_cases(), group_begin->video_index, {},
                                 &EvaluationSet::EvaluationCase::video_index);
    try {
      exporter.export_video({group_begin, group_end}, videos.at(group_begin->dataset_case.video_id),
                            stop_token);
    } catch (const Error& error) {
      if (error.code == ErrorCode::write_failed) throw;
      listener.on_error(error.what());
    }
    listener.on_video_finished();
    group_begin = group_end;
  }
  return exporter.commit_files();
}

}  // namespace medit
