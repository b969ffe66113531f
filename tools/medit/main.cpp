#include <array>
#include <csignal>
#include <cstdlib>

#include "cli/console.h"
#include "cli/process.h"
#include "commands/commands.h"
#include "medit/mllm/curl/curl_backend.h"
#include "medit/util/error.h"

int main(int argc, char** argv) {
  using namespace medit;
  // A write past the file size limit then fails with EFBIG, so temporary files are removed.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  try {
    install_curl_backend();
    // The debug log requires GStreamer, which most subcommands initialize late or never.
    if (std::getenv("GST_DEBUG")) init_gstreamer();
    const std::array entries{
        SubcommandEntry{"render", "Render a cut list of a video, frame-exactly",
                        make_render_command()},
        SubcommandEntry{"convert", "Write a cut list in another format", make_convert_command()},
        SubcommandEntry{"batch", "Render every edit of a data set", make_batch_command()},
        SubcommandEntry{"stats", "Print the statistics and suspect rows of a data set",
                        make_stats_command()},
        SubcommandEntry{"sample", "Write the frames of a video that are sampled for a model",
                        make_sample_command()},
        SubcommandEntry{"predict", "Request edits from a multimodal model", make_predict_command()},
        SubcommandEntry{"score", "Score predictions against references with the paper's metrics",
                        make_score_command()},
        SubcommandEntry{"judge", "Compare predictions with reference edits, using a judge model",
                        make_judge_command()},
        SubcommandEntry{"label", "Rate the difficulty of each message with a model",
                        make_label_command()},
        SubcommandEntry{"study", "Generate a blind user study, or aggregate its responses",
                        make_study_command()},
        SubcommandEntry{"report", "Write an HTML report with scores, plots and playable edits",
                        make_report_command()},
        SubcommandEntry{"distill", "Generate training messages and edits with a teacher model",
                        make_distill_command()},
        SubcommandEntry{"export", "Write a data set as frames and rows for TRL, ms-swift and verl",
                        make_export_command()},
        SubcommandEntry{"reward", "Compute the reward of each JSON Lines completion on stdin",
                        make_reward_command()},
    };
    return run_subcommand(entries, argc, argv);
  } catch (const Cancelled&) {
    print_error("interrupted");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return kExitFailure;
}
