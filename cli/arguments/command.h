#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace fedbandit {

// A narrow view of CLI11, whose header takes longer to compile than any command does.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag required() const;
  // Also reads FEDBANDIT_<NAME>, such as FEDBANDIT_JOIN_TOKEN_FILE for --join-token-file.
  Flag from_environment() const;
  Flag one_of(const std::vector<std::string>& choices) const;
  Flag between(double lowest, double highest) const;

 private:
  CLI::Option* option_;
};

class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  // `examples` ends the help, one command line each.
  Command subcommand(const std::string& name, const std::string& summary,
                     const std::vector<std::string>& examples = {}) const;

  // A name without dashes is positional. The target's value is the default, and must outlive the
  // run. Value is std::string, std::vector<std::string>, std::uint64_t or double.
  template <class Value>
  Flag option(const std::string& name, Value& target, const std::string& placeholder,
              const std::string& help) const;
  Flag toggle(const std::string& name, bool& target, const std::string& help) const;

  // `action` reports failure by throwing.
  void on_run(std::function<void()> action) const;

 private:
  CLI::App* app_;
};

// Parses the arguments, runs the chosen command and returns the exit status.
int run_command_line(int argc, char** argv, const std::string& version,
                     const std::function<void(Command)>& add_commands);

}  // namespace fedbandit
