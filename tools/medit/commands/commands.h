#pragma once

#include "cli/arguments.h"

namespace medit {

[[nodiscard]] std::unique_ptr<Subcommand> make_render_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_convert_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_batch_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_stats_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_sample_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_predict_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_score_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_judge_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_label_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_study_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_report_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_reward_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_distill_command();
[[nodiscard]] std::unique_ptr<Subcommand> make_export_command();

}  // namespace medit
