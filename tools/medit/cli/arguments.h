#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "medit/util/option_spec.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

/// Wraps CLI11 so that only arguments.cpp includes its header, which is slow to compile.
namespace medit {

enum ExitStatus { kExitSuccess = 0, kExitFailure = 1, kExitUsageError = 2 };

/// Configures a declared option. Each setter returns `*this`.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_{option} {}

  Option& set_required();
  /// Shows the bound variable's current value as the default in --help.
  Option& show_default_value();
  /// Accepts only `choices`, compared case-insensitively.
  Option& set_choices(const std::vector<std::string>& choices);
  /// Accepts only numbers in [`min_value`, `max_value`].
  Option& set_range(double min_value, double max_value);
  Option& exclude_option(const Option& other_option);
  Option& require_option(const Option& other_option);
  /// Reports a usage error for any value for which `validate_value` throws an Error.
  Option& set_validator(const std::function<void(const std::string&)>& validate_value);

 private:
  CLI::Option* option_;
};

/// A subcommand throws this exception if a required option is missing or two options conflict.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Declares the options of one subcommand, and binds them to variables.
class Command {
 public:
  explicit Command(CLI::App* app) : app_{app} {}

  /// Binds an option to `bound_variable`, which is a string, an int, a double or a vector of
  /// strings. Each occurrence of the option appends one element to a vector.
  template <typename Value>
  Option add_option(const std::string& option_names, Value& bound_variable,
                    const std::string& help_text);
  /// Binds an option to `bound_variable`. It accepts `enumerator_names`, which is indexed by the
  /// enumerators.
  template <typename Enum>
  Option add_enum_option(const std::string& option_names, Enum& bound_variable,
                         std::span<const char* const> enumerator_names,
                         const std::string& help_text) {
    return add_choice_option(option_names, {enumerator_names.begin(), enumerator_names.end()},
                             static_cast<std::size_t>(bound_variable), help_text,
                             [&bound_variable](std::size_t choice_index) {
                               bound_variable = static_cast<Enum>(choice_index);
                             });
  }
  /// Adds an option that appends one or more arguments to `paths` at each occurrence.
  Option add_path_list_option(const std::string& option_names, std::vector<std::string>& paths,
                              const std::string& help_text);
  Option add_flag(const std::string& option_names, bool& bound_variable,
                  const std::string& help_text);
  Option add_flag(const std::string& option_names, const std::function<void()>& on_flag,
                  const std::string& help_text);
  /// Adds an option for each of `specs`. A boolean that defaults to true becomes --no-NAME.
  void add_options(const OptionSpecs& specs);

 private:
  Option add_choice_option(const std::string& option_names, const std::vector<std::string>& choices,
                           std::size_t default_index, const std::string& help_text,
                           const std::function<void(std::size_t choice_index)>& on_choice);

  CLI::App* app_;
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;
  virtual void declare_options(Command& command) = 0;
  /// Returns the exit status, or throws if a failure prevents any result.
  virtual ExitStatus run_command() = 0;
};

struct SubcommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Subcommand> subcommand;
};

/// Parses `argv`, runs the element of `entries` that it selects, and returns the exit status.
[[nodiscard]] ExitStatus run_subcommand(std::span<const SubcommandEntry> entries, int argc,
                                        char** argv);

}  // namespace medit
