#include "cli/arguments.h"

#include <glib.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <format>
#include <print>

#include "cli/console.h"
#include "cli/man_page.h"
#include "medit/timeline/time_spec.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {

namespace {

/// Parses `argument_text` as a decimal number or a fraction, such as the frame rate 30000/1001.
/// Throws unless the value is in [`min_value`, `max_value`].
double parse_number_in_range(const std::string& argument_text, double min_value, double max_value) {
  const auto match_groups =
      regex_search_icase(R"(^\s*([-+]?[\d.]+(?:e-?\d+)?)(?:/(\d+))?\s*$)", argument_text);
  double value = 0;
  if (!match_groups.empty() && CLI::detail::lexical_cast(match_groups[1], value)) {
    if (!match_groups[2].empty()) value /= std::strtod(match_groups[2].c_str(), nullptr);
    if (value >= min_value && value <= max_value) return value;
  }
  throw Error{ErrorCode::invalid_argument, "invalid value {}: expected a number from {} to {}",
              quote_text(argument_text), format_number(min_value), format_number(max_value)};
}

/// Returns the names and the help text of `option` for the man page.
std::pair<std::string, std::string> make_man_entry(const CLI::Option& option) {
  std::string option_names = regex_replace_icase(option.get_name(true, true), ",", ", ");
  if (option.nonpositional() && option.get_expected_max() > 0)
    option_names += " " + regex_replace_icase(option.get_type_name(), R"(^TEXT:(?=\{)|:$)", "");
  std::string help_text = option.get_description();
  if (option.get_required()) help_text += ". Required";
  if (!option.get_default_str().empty())
    help_text += ". The default is " + option.get_default_str();
  return {option_names, help_text};
}

ManSection make_man_section(const CLI::App& subcommand) {
  ManSection section{subcommand.get_name(), subcommand.get_description(), "[OPTION...]"};
  std::vector<const CLI::Option*> options = subcommand.get_options();
  std::erase(options, subcommand.get_help_ptr());
  std::ranges::stable_partition(options, &CLI::Option::get_positional);
  for (const CLI::Option* option : options) {
    if (option->get_positional()) section.usage.append(" ").append(option->get_name(true));
    section.options.push_back(make_man_entry(*option));
  }
  return section;
}

}  // namespace

Option& Option::set_required() { return option_->required(), *this; }

Option& Option::show_default_value() { return option_->capture_default_str(), *this; }

Option& Option::set_choices(const std::vector<std::string>& choices) {
  return option_->transform(CLI::IsMember(choices, CLI::ignore_case)), *this;
}

Option& Option::set_range(double min_value, double max_value) {
  return set_validator([=](const std::string& argument_text) {
    parse_number_in_range(argument_text, min_value, max_value);
  });
}

Option& Option::exclude_option(const Option& other_option) {
  return option_->excludes(other_option.option_), *this;
}

Option& Option::require_option(const Option& other_option) {
  return option_->needs(other_option.option_), *this;
}

Option& Option::set_validator(const std::function<void(const std::string&)>& validate_value) {
  option_->check([validate_value](const std::string& argument_text) -> std::string {
    try {
      validate_value(argument_text);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  });
  return *this;
}

template <typename Value>
Option Command::add_option(const std::string& option_names, Value& bound_variable,
                           const std::string& help_text) {
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    // CLI11's vector options would split a bracketed value, and consume the following arguments.
    const auto append_item = [&bound_variable](const std::string& item) {
      bound_variable.push_back(item);
    };
    return Option{app_->add_option_function<std::string>(option_names, append_item, help_text)
                      ->trigger_on_parse()};
  } else {
    return Option{app_->add_option(option_names, bound_variable, help_text)};
  }
}

template Option Command::add_option(const std::string&, std::string&, const std::string&);
template Option Command::add_option(const std::string&, int&, const std::string&);
template Option Command::add_option(const std::string&, double&, const std::string&);
template Option Command::add_option(const std::string&, std::vector<std::string>&,
                                    const std::string&);

Option Command::add_path_list_option(const std::string& option_names,
                                     std::vector<std::string>& paths,
                                     const std::string& help_text) {
  return Option{app_->add_option(option_names, paths, help_text)};
}

Option Command::add_flag(const std::string& option_names, bool& bound_variable,
                         const std::string& help_text) {
  return add_flag(option_names, [&bound_variable] { bound_variable = true; }, help_text);
}

Option Command::add_flag(const std::string& option_names, const std::function<void()>& on_flag,
                         const std::string& help_text) {
  return Option{app_->add_flag_callback(option_names, on_flag, help_text)};
}

Option Command::add_choice_option(const std::string& option_names,
                                  const std::vector<std::string>& choices,
                                  std::size_t default_index, const std::string& help_text,
                                  const std::function<void(std::size_t choice_index)>& on_choice) {
  const auto on_value = [=](const std::string& value) {
    on_choice(std::ranges::find(choices, value) - choices.begin());
  };
  CLI::Option* option = app_->add_option_function<std::string>(option_names, on_value, help_text);
  return Option{option->default_str(choices[default_index])}.set_choices(choices);
}

void Command::add_options(const OptionSpecs& specs) {
  for (const OptionSpec& spec : specs) {
    const std::string option_name = std::format("--{}", spec.name);
    const auto add_double_option = [&](const std::string& help_text,
                                       const std::function<void(double)>& set_value) {
      const auto parse_value = [=](const std::string& argument_text) {
        set_value(parse_number_in_range(argument_text, spec.min_value, spec.max_value));
      };
      Option{app_->add_option_function<std::string>(option_name, parse_value, help_text)
                 ->type_name("NUMBER")}
          .set_range(spec.min_value, spec.max_value);
    };
    if (auto* const* string_pointer = std::get_if<std::string*>(&spec.value_pointer)) {
      add_option(option_name, **string_pointer, spec.help_text);
    } else if (auto* const* bool_pointer = std::get_if<bool*>(&spec.value_pointer);
               bool_pointer && **bool_pointer) {
      add_flag(
          std::format("--no-{}", spec.name),
          [value_pointer = *bool_pointer] { *value_pointer = false; },
          std::format("Do not {}{}", g_ascii_tolower(spec.help_text[0]), spec.help_text + 1));
    } else if (bool_pointer) {
      add_flag(option_name, **bool_pointer, spec.help_text);
    } else if (auto* const* int_pointer = std::get_if<int*>(&spec.value_pointer)) {
      Option int_option = add_option(option_name, **int_pointer, spec.help_text)
                              .set_range(spec.min_value, spec.max_value);
      if (**int_pointer >= spec.min_value) int_option.show_default_value();
    } else if (auto* const* double_pointer = std::get_if<double*>(&spec.value_pointer)) {
      add_double_option(spec.help_text, [value_pointer = *double_pointer](double value) {
        *value_pointer = value;
      });
    } else {
      add_double_option(std::format("{}, in seconds", spec.help_text),
                        [value_pointer = std::get<Time*>(spec.value_pointer)](double value) {
                          *value_pointer = from_seconds(value);
                        });
    }
  }
}

ExitStatus run_subcommand(std::span<const SubcommandEntry> entries, int argc, char** argv) {
  CLI::App app{"Message-driven video editing with GStreamer", "medit"};
  app.set_version_flag("--version", "medit " MEDIT_VERSION);
  app.require_subcommand(1);
  for (const SubcommandEntry& entry : entries) {
    Command command{app.add_subcommand(entry.name, entry.summary)};
    entry.subcommand->declare_options(command);
  }
  app.add_flag_callback("--man-page",
                        [&app] {
                          std::vector<ManSection> sections;
                          for (const CLI::App* subcommand : app.get_subcommands({}))
                            sections.push_back(make_man_section(*subcommand));
                          std::print("{}", format_man_page(sections));
                          throw CLI::Success{};
                        })
      ->group("");
  try {
    app.parse(argc, argv);
    return std::ranges::find(entries, app.get_subcommands()[0]->get_name(), &SubcommandEntry::name)
        ->subcommand->run_command();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitSuccess : kExitUsageError;
  } catch (const UsageError& error) {
    print_error(std::format("{}; see --help", error.what()));
    return kExitUsageError;
  }
}

}  // namespace medit
