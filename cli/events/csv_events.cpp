#include <absl/strings/ascii.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <format>

#include "cli/events/csv_table.h"
#include "cli/events/event_formats.h"
#include "cli/terminal/progress_bar.h"

namespace fedbandit {
namespace {

// Sorted by key, which spares each query the sorting.
std::vector<Action> distinct_labels(const EventFile& file, const Limits& limits) {
  CsvTable table(LineReader(file.path, limits.request_bytes), file.label, file.decimal);
  const std::size_t column = table.claim_column(file.label);
  boost::unordered_flat_set<std::uint64_t> seen;
  boost::unordered_flat_set<std::string> in_lower_case;
  bool warned = false;
  std::vector<Action> actions;
  while (const std::optional<std::string_view> label = table.next_text(column)) {
    if (label->empty() || !seen.insert(hash(*label)).second) continue;
    if (actions.size() == limits.actions) {
      throw table.error_in(column, std::format("more than {} distinct values; give --label the "
                                               "column of right actions, or raise limits.actions",
                                               limits.actions));
    }
    actions.emplace_back().set_id(*label);
    if (!in_lower_case.insert(absl::AsciiStrToLower(actions.back().id)).second && !warned) {
      const std::string message = quote(*label) +
                                  " differs from an earlier label only in letter case, and is "
                                  "another action; spell them alike if they are one";
      warn(table.error_in(column, message).what());
      warned = true;
    }
  }
  std::ranges::sort(actions, {}, &Action::key);
  return actions;
}

class CsvEvents : public LineEvents {
 public:
  CsvEvents(LineReader lines, const EventFile& file, const Limits& limits)
      : table_(std::move(lines), file.label, file.decimal) {
    if (file.label.empty()) return;
    label_ = table_.claim_column(file.label);
    const bool can_be_read_twice = table_.lines().progress().has_value();
    if (can_be_read_twice) actions_ = distinct_labels(file, limits);
  }

  bool next(Event& event) override {
    if (!table_.next_row()) return false;
    event.line = table_.line();
    event.kind = label_ ? Event::Kind::rewarded : Event::Kind::unrewarded;
    table_.read_features(event.request.context);
    // Every row has the same actions, so an event that is being reused has them already.
    if (event.request.actions.size() != actions_.size()) event.request.actions = actions_;
    if (label_) read_label(event.rewards);
    return true;
  }

 private:
  [[nodiscard]] const LineReader& lines() const override { return table_.lines(); }

  void read_label(std::vector<ActionValue>& rewards) const {
    const std::string_view label = table_.text(*label_);
    if (label.empty()) {
      throw table_.error_in(*label_, "the label is empty; fill it in, or remove the row");
    }
    rewards.resize(1);
    rewards.front().action = label;
    rewards.front().value = 1;
  }

  CsvTable table_;
  std::optional<std::size_t> label_;
  std::vector<Action> actions_;
};

}  // namespace

std::unique_ptr<EventSource> csv_events(LineReader lines, const EventFile& file,
                                        const Limits& limits) {
  return std::make_unique<CsvEvents>(std::move(lines), file, limits);
}

}  // namespace fedbandit
