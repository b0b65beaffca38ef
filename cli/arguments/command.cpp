#include "cli/arguments/command.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <format>
#include <iostream>

#include "common/base/error.h"
#include "common/base/number_text.h"

namespace fedbandit {

Flag Flag::required() const { return Flag(option_->required()); }

Flag Flag::from_environment() const {
  const std::string name = absl::StrReplaceAll(option_->get_single_name(), {{"-", "_"}});
  return Flag(option_->envname("FEDBANDIT_" + absl::AsciiStrToUpper(name)));
}

Flag Flag::one_of(const std::vector<std::string>& choices) const {
  return Flag(option_->check(CLI::IsMember(choices)));
}

Flag Flag::between(double lowest, double highest) const {
  const auto in_range = [=, range = CLI::Range(lowest, highest)](const std::string& text) {
    return range(text).empty() ? ""
                               : std::format("give a number from {} to {}", number_text(lowest),
                                             number_text(highest));
  };
  return Flag(option_->check(in_range));
}

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::vector<std::string>& examples) const {
  app_->require_subcommand(1);
  CLI::App* command = app_->add_subcommand(name, summary);
  command->require_subcommand(0);
  command->footer(examples.empty() ? "" : "Examples:\n  " + absl::StrJoin(examples, "\n  "));
  return Command(*command);
}

template <class Value>
Flag Command::option(const std::string& name, Value& target, const std::string& placeholder,
                     const std::string& help) const {
  CLI::Option* option = app_->add_option(name, target, help)->type_name(placeholder);
  if (target != Value{}) option->capture_default_str();
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    option->delimiter(',')->allow_extra_args(false);
  }
  return Flag(option);
}

using Text = const std::string&;
template Flag Command::option(Text, std::string&, Text, Text) const;
template Flag Command::option(Text, std::vector<std::string>&, Text, Text) const;
template Flag Command::option(Text, std::uint64_t&, Text, Text) const;
template Flag Command::option(Text, double&, Text, Text) const;

Flag Command::toggle(const std::string& name, bool& target, const std::string& help) const {
  return Flag(app_->add_flag(name, target, help));
}

void Command::on_run(std::function<void()> action) const { app_->callback(std::move(action)); }

int run_command_line(int argc, char** argv, const std::string& version,
                     const std::function<void(Command)>& add_commands) {
  CLI::App app("A decision service that learns which action to take, at every site at once.",
               "fedbandit");
  app.set_version_flag("--version", "fedbandit " + version);
  app.get_formatter()->column_width(34);
  app.get_formatter()->long_option_alignment_ratio(0.18F);
  app.get_formatter()->enable_footer_formatting(false);  // An example must stay on one line.
  try {
    add_commands(Command(app));
    if (argc == 1) throw CLI::CallForHelp();
    app.parse(argc, argv);
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    std::cerr << "fedbandit: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace fedbandit
