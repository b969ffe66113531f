#include <print>

#include "cli/common_options.h"
#include "cli/console.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/timeline/conversion.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

class ConvertCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    declare_output_option(command, output_path_, format_cut_list_extensions(),
                          has_cut_list_extension)
        .set_required();
    declare_cut_list_options(command, cut_list_path_, cut_list_options_);
    command.add_option(
        "--source", source_path_,
        "The source video, which supplies the frame rate, start timecode and file name");
  }

  ExitStatus run_command() override {
    if (!source_path_.empty()) init_gstreamer();
    const CutList cut_list =
        parse_cut_list(read_cut_list_text(cut_list_path_), cut_list_path_, cut_list_options_);
    std::vector input_paths{cut_list_path_, source_path_};
    const auto probe_cut_source = [&](const Cut& cut) -> std::optional<VideoInfo> {
      const std::string& cut_source_path =
          input_paths.emplace_back(resolve_source_path(cut_list, cut, source_path_));
      // A timeline can be converted even if its source files are missing.
      std::error_code ignored_error;
      if (source_path_.empty() ||
          (!cut.source_path.empty() && !std::filesystem::exists(cut_source_path, ignored_error)))
        return {};
      MediaFile source_file{cut_source_path, 0, {}};
      const Time duration =
          with_error_context(cut_source_path, [&] { return source_file.get_duration({}); });
      return VideoInfo{source_file.get_video_track().get_frame_rate(),
                       source_file.get_start_timecode(), [duration] { return duration; }};
    };
    const ConversionResult conversion_result =
        convert_cut_list(cut_list, output_path_, source_path_, probe_cut_source);

    write_file_atomically(output_path_, conversion_result.text, input_paths);
    for (const std::string& warning : conversion_result.warnings) print_warning(warning);
    std::println("{}: {}", output_path_, format_count(conversion_result.cut_count, "cut"));
    return kExitSuccess;
  }

 private:
  std::string cut_list_path_, output_path_, source_path_;
  CutListOptions cut_list_options_{.flatten = true};
};

}  // namespace

std::unique_ptr<Subcommand> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace medit
