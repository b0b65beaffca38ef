#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments/command.h"
#include "cli/events/line_reader.h"
#include "common/config/limits.h"
#include "learner/request/request.h"

namespace fedbandit {

// A decision that some policy made, and what it earned.
struct LoggedEvent {
  enum class Source : std::uint8_t {
    reported,
    defaulted,
    pending,  // The default stands in for a reward that may still come.
  };
  // The probability that one of the logger's own experts gave to the action.
  struct Backing {
    std::string expert;
    double share = 0;
  };

  std::uint64_t line = 0;
  std::string model;  // Empty if the log does not say.
  Request request;
  std::string action;
  double probability = 0;
  std::optional<double> reward;  // Empty if nothing can be learnt from it.
  Source source = Source::reported;
  std::vector<ActionValue> rewards;  // Of every action, where the log has them.
  std::vector<Backing> backings;
};

struct LogFile {
  std::string path;   // "-" is standard input.
  std::string model;  // Whose lines to read, where the log has several models'.
  // The columns of a CSV file.
  std::string action = "action";
  std::string reward = "reward";
  std::string propensity = "propensity";
  std::vector<std::string> ignored;
  std::string decimal;
};

void add_log_file_options(Command command, LogFile& file);

// Reads an exported log in either format, or CSV, gzipped or not, in constant memory.
class LoggedEvents {
 public:
  virtual ~LoggedEvents() = default;

  // Overwrites the event, which is new or as the last call left it, or returns false at the end.
  // Throws Error, naming the line.
  virtual bool next(LoggedEvent& event) = 0;
  [[nodiscard]] virtual const LineReader& lines() const = 0;
};

// Unless the model `has_actions`, a CSV file is read twice, first for the actions that it names.
std::unique_ptr<LoggedEvents> open_log(const LogFile& file, const Limits& limits, bool has_actions);

std::unique_ptr<LoggedEvents> json_log(LineReader lines, const Limits& limits);

}  // namespace fedbandit
