#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments/command.h"
#include "common/base/error.h"
#include "common/config/limits.h"
#include "learner/request/request.h"

namespace fedbandit {

// One row or line of an event file.
struct Event {
  enum class Kind : std::uint8_t {
    rewarded,    // A request with a label or `rewards`.
    unrewarded,  // A request alone.
    feedback,    // An {"id", "reward"} line: only `request.id` and `feedback` are set.
  };

  Kind kind = Kind::rewarded;
  std::uint64_t line = 0;
  Request request;
  std::vector<ActionValue> rewards;  // The actions that are left out earn 0.
  std::string site;                  // Empty if it has none.
  Feedback feedback;

  [[nodiscard]] double reward_of(std::string_view action) const;
};

struct EventFile {
  std::string path;     // "-" is standard input.
  std::string label;    // The CSV column that holds the right action, if any does.
  std::string decimal;  // "point" or "comma", where a CSV file itself leaves that in doubt.
};

// Adds FILE, --label and --decimal.
void add_event_file_options(Command command, EventFile& file);

// Reads CSV or JSON Lines, gzipped or not, in constant memory.
class EventSource {
 public:
  virtual ~EventSource() = default;

  // Overwrites the event in place, or returns false at the end. It waits for one line and no more.
  // An event is either new or as an earlier call left it. Throws Error, naming the line.
  virtual bool next(Event& event) = 0;

  // Whether next() may have to wait for a pipe's writer: the time to send off what is batched.
  [[nodiscard]] virtual bool may_wait() const = 0;
  // The share of the file's bytes that has been read. Empty for a pipe.
  [[nodiscard]] virtual std::optional<double> progress() const = 0;
  // "<file>, line <line>: <message>"
  [[nodiscard]] virtual Error error_at(std::uint64_t line, std::string_view message) const = 0;
};

// Throws Error. Labelled CSV is read twice, first for its actions; from a pipe it names none.
std::unique_ptr<EventSource> open_events(const EventFile& file, const Limits& limits = {});

}  // namespace fedbandit
