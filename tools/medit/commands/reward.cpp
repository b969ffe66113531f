#include "medit/eval/reward/reward.h"

#include <unistd.h>

#include <iostream>

#include "cli/console.h"
#include "commands/commands.h"
#include "medit/util/error.h"
#include "medit/util/records/line_reader.h"
#include "medit/util/records/record_reader.h"

namespace medit {
namespace {

class RewardCommand final : public Subcommand {
 public:
  void declare_options(Command& command) override {
    command.add_options(settings_.get_option_specs());
  }

  ExitStatus run_command() override {
    try {
      settings_.validate_values();
    } catch (const Error& error) {
      throw UsageError{error.what()};
    }
    const auto on_line = [this](std::string_view line, std::size_t line_number) {
      if (const auto record = parse_record_line(line, kInputName, line_number))
        std::cout << score_record(*record).serialize() << '\n';
    };
    const auto flush_output = [] {
      if (!std::cout.flush())
        throw Error{ErrorCode::write_failed, "cannot write the rewards to stdout"};
    };
    with_error_context(kInputName, [&] {
      read_lines(STDIN_FILENO, CutList::kMaxFileBytes, {on_line, flush_output});
    });
    return exit_status_;
  }

 private:
  static constexpr const char* kInputName = "stdin";

  /// Returns the reward for `record`, or an error object if it is invalid, so that the output has
  /// exactly one line per input row.
  Json score_record(const Record& record) {
    try {
      if (!record.error_message.empty())
        throw Error{ErrorCode::invalid_data, "{}", record.error_message};
      const Reward reward = compute_row_reward(record.value, record.location, settings_);
      return Json::make_object({{"coverage", Json::make_number(reward.coverage)},
                                {"cut_f1", Json::make_number(reward.cut_f1)},
                                {"reward", Json::make_number(reward.total)}});
    } catch (const Error& error) {
      print_error(error.what());
      exit_status_ = kExitFailure;
      return Json::make_object({{"error", Json::make_string(error.what())}});
    }
  }

  RewardSettings settings_;
  ExitStatus exit_status_ = kExitSuccess;
};

}  // namespace

std::unique_ptr<Subcommand> make_reward_command() { return std::make_unique<RewardCommand>(); }

}  // namespace medit
