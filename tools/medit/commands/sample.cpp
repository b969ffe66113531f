#include <print>

#include "cli/console.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/sampling/frame_directory_writer.h"
#include "medit/sampling/frame_preprocessor.h"
#include "medit/sampling/sampler.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class SampleCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_option("SOURCE", request_.source_path, "The source video").set_required();
    command.add_option("-o,--output", output_directory_, "The output directory").set_required();
    command.add_options(request_.get_option_specs());
  }

  ExitStatus run_command() override {
    if ((request_.sampling_params.fps > 0) == (request_.sampling_params.frame_count > 0))
      throw UsageError{"exactly one of --fps and --frames is required"};
    const auto start_time = std::chrono::steady_clock::now();
    init_gstreamer();
    const std::stop_token stop_token = get_interrupt_token();
    std::unique_ptr<FrameDirectoryWriter> frame_writer;
    Time source_duration{};
    const auto on_start = [&](Time duration) {
      source_duration = duration;
      frame_writer = std::make_unique<FrameDirectoryWriter>(output_directory_);
    };
    const auto on_sample = [&](const Sample& sample) {
      const JpegFrame frame = to_jpeg_frame(sample);
      frame_writer->add_frame(frame);
      show_progress(to_seconds(frame.display_range.start) / to_seconds(source_duration));
    };
    sample_video(request_, stop_token, {on_start, on_sample});
    frame_writer->commit_frames();
    hide_progress();
    std::println("{}: {}, in {:.2f} s", output_directory_,
                 format_count(frame_writer->get_frame_count(), "frame"),
                 to_seconds(std::chrono::steady_clock::now() - start_time));
    return kExitSuccess;
  }

 private:
  SampleRequest request_;
  std::string output_directory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_sample_command() { return std::make_unique<SampleCommand>(); }

}  // namespace medit
