#include "cli/logs/logged_events.h"

#include <cmath>
#include <utility>

#include "cli/events/csv_table.h"
#include "cli/events/event_source.h"

namespace fedbandit {
namespace {

class CsvLog final : public LoggedEvents {
 public:
  CsvLog(LineReader lines, const LogFile& file, const Limits& limits, bool has_actions)
      : table_(std::move(lines), "", file.decimal),
        action_(claim(file.action, "--action")),
        reward_(claim(file.reward, "--reward")),
        propensity_(claim(file.propensity, "--propensity")) {
    for (const std::string& column : file.ignored) claim(column, "--ignore");
    if (has_actions) return;
    if (!table_.lines().progress()) {
      throw Error("a pipe cannot be searched for its actions; name a file, or give the model some");
    }
    // A labelled table offers each of its labels with every event.
    Event first;
    open_events({file.path, file.action, file.decimal}, limits)->next(first);
    actions_ = std::move(first.request.actions);
  }

  bool next(LoggedEvent& event) override {
    if (!table_.next_row()) return false;
    event.line = table_.line();
    table_.read_features(event.request.context);
    if (event.request.actions.empty()) event.request.actions = actions_;
    event.action = table_.text(action_);
    event.probability = number_in(propensity_);
    const double reward = number_in(reward_);
    event.reward = std::isnan(reward) ? std::nullopt : std::optional(reward);
    return true;
  }

  [[nodiscard]] const LineReader& lines() const override { return table_.lines(); }

 private:
  std::size_t claim(const std::string& column, const std::string& flag) {
    try {
      return table_.claim_column(column);
    } catch (const Error& error) {
      throw Error(flag + ": " + error.what());
    }
  }

  [[nodiscard]] double number_in(std::size_t column) const {
    if (const std::optional<double> number = table_.number(column)) return *number;
    throw table_.error_in(column, quote(table_.text(column)) + " is not a number; correct it");
  }

  CsvTable table_;
  std::size_t action_;
  std::size_t reward_;
  std::size_t propensity_;
  std::vector<Action> actions_;
};

}  // namespace

void add_log_file_options(Command command, LogFile& file) {
  command
      .option("LOG", file.path, "", "An exported log or CSV, gzipped or not; - is standard input")
      .required();
  command.option("--from-model", file.model, "NAME", "Read only the lines of this model");
  command.option("--action", file.action, "COLUMN", "The CSV column with the action taken");
  command.option("--reward", file.reward, "COLUMN", "The CSV column with what it earned");
  command.option("--propensity", file.propensity, "COLUMN",
                 "The CSV column with the probability that it had");
  command.option("--ignore", file.ignored, "COLUMN", "CSV columns that are not features");
  command.option("--decimal", file.decimal, "MARK", "The CSV's decimal mark, if it is in doubt")
      .one_of({"point", "comma"});
}

std::unique_ptr<LoggedEvents> open_log(const LogFile& file, const Limits& limits,
                                       bool has_actions) {
  LineReader lines(file.path, limits.request_bytes);
  const std::string_view text = lines.unread();
  const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (first == std::string_view::npos || text[first] == '{') {
    return json_log(std::move(lines), limits);
  }
  return std::make_unique<CsvLog>(std::move(lines), file, limits, has_actions);
}

}  // namespace fedbandit
