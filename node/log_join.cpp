#include "node/log_join.h"

#include <algorithm>
#include <utility>

#include "common/wire/request_codec.h"

namespace fedbandit {
namespace {

constexpr std::size_t kScoutedPerStep = std::size_t{256} << 10;
constexpr std::size_t kJoinedPerStep = std::size_t{64} << 10;

Duration deadline_of(wire::Record::Reader record) {
  return Duration(record.getUptimeMs() + record.getDecided().getWindowMs());
}

}  // namespace

LogJoin::LogJoin(const Store& store, const DecisionLog& log, LogFilter filter, Duration uptime,
                 std::size_t block_decisions)
    : log_(log),
      stored_(store),
      filter_(std::move(filter)),
      uptime_(uptime),
      block_decisions_(block_decisions),
      position_(log.journal().start()),
      block_{.scouted = position_} {
  stored_.open(position_, log.journal().end());
}

// Calls take(record, its position, the next position) until `end`, or for about so many bytes.
template <class Take>
void LogJoin::read_some(std::uint64_t& position, std::uint64_t end, std::size_t bytes, Take take) {
  const std::uint64_t stop = std::min(end, position + bytes);
  const std::uint64_t reached =
      stored_.scan(position, [&](std::uint64_t at, std::string_view text) {
        read_message<wire::Record>(text, [&](auto record) { take(record, at, at + text.size()); });
        return at + text.size() < stop;
      });
  if (reached < stop) throw Error(Code::internal, "the journal is damaged: it ends early");
  position = reached;
}

bool LogJoin::step(const Visit& visit) {
  const std::uint64_t retained = std::min(log_.journal().start(), stored_.end());
  if (position_ < retained) {
    missed_bytes_ += retained - std::exchange(position_, retained);
    block_ = {.scouted = position_};
  }
  if (position_ == stored_.end()) return false;

  if (!block_.complete) {
    read_some(block_.scouted, stored_.end(), kScoutedPerStep,
              [this](auto record, auto position, auto next) { scout(record, position, next); });
    block_.complete = block_.complete || block_.scouted == stored_.end();
    return true;
  }
  read_some(position_, block_.end, kJoinedPerStep, [&](wire::Record::Reader record, auto, auto) {
    if (!wants(record)) return;
    join(record);
    visit(joined_);
  });
  if (position_ == block_.end) block_ = {.scouted = position_};
  return true;
}

bool LogJoin::wants(wire::Record::Reader record) const {
  const WallTime time{Duration(record.getWallMs())};
  return record.isDecided() && time >= filter_.from && time < filter_.to &&
         (!filter_.model || view_of(record.getModel()) == *filter_.model);
}

LogJoin::Report* LogJoin::find_report(wire::Record::Reader record) {
  const auto found = block_.runs.find(view_of(record.getModel()));
  if (found == block_.runs.end()) return nullptr;
  Run& run = found->second;
  const std::uint64_t index = record.getSerial() - run.first_serial;
  return index < run.reports.size() ? &run.reports[index] : nullptr;
}

void LogJoin::scout(wire::Record::Reader record, std::uint64_t position, std::uint64_t next) {
  const bool full = block_.decisions == block_decisions_;
  if (!record.isDecided()) {
    note_outcome(record, position);
  } else if (!full) {
    enrol(record);
  }
  if (block_.decisions == 0) position_ = next;
  if (!full) block_.end = next;
  block_.complete =
      full && (block_.awaited == 0 || Duration(record.getUptimeMs()) > block_.last_deadline);
}

// A run's serial numbers have no gaps, so once it has begun it takes unwanted decisions too.
void LogJoin::enrol(wire::Record::Reader record) {
  const std::string_view model = view_of(record.getModel());
  auto run = block_.runs.find(model);
  if (run == block_.runs.end()) {
    if (!wants(record)) return;
    run = block_.runs.emplace(model, Run{.first_serial = record.getSerial()}).first;
  }
  run->second.reports.emplace_back().deferred = record.getDecided().getDeferred();
  ++block_.decisions;
  ++block_.awaited;
  block_.last_deadline = std::max(block_.last_deadline, deadline_of(record));
}

void LogJoin::note_outcome(wire::Record::Reader record, std::uint64_t position) {
  Report* const report = find_report(record);
  if (report == nullptr) return;
  if (record.isSettled()) {
    Feedback& feedback = joined_.call.feedback;
    decode(record.getSettled(), feedback);
    report->kind = feedback.kind;
    if (feedback.kind == Feedback::Kind::every_reward) {
      report->position = position;
    } else {
      report->reward = feedback.reward;
    }
  } else {
    report->deferred = false;
  }
  block_.awaited -= report->is_final() ? 1 : 0;
}

void LogJoin::join(wire::Record::Reader record) {
  Call& call = joined_.call;
  log_.read_decision(record, call);
  call.model = view_of(record.getModel());
  call.feedback.rewards.clear();
  joined_.time = WallTime(Duration(record.getWallMs()));
  joined_.reward.reset();

  const Report& report = *find_report(record);
  if (report.deferred) {
    joined_.fate = Fate::inactive;
  } else if (report.kind == Feedback::Kind::cancel) {
    joined_.fate = Fate::cancelled;
  } else if (report.kind) {
    joined_.fate = Fate::rewarded;
    joined_.reward = reported_reward(report);
  } else {
    joined_.reward = call.decision.terms.default_reward;
    const Fate closed = joined_.reward ? Fate::defaulted : Fate::unrewarded;
    joined_.fate = deadline_of(record) > uptime_ ? Fate::pending : closed;
  }
}

double LogJoin::reported_reward(const Report& report) {
  if (report.kind == Feedback::Kind::reward) return report.reward;
  Call& call = joined_.call;
  read_message<wire::Record>(stored_.read(report.position),
                             [&](auto record) { decode(record.getSettled(), call.feedback); });
  const Terms& terms = call.decision.terms;
  double reward = terms.default_reward.value_or(terms.reward_min);
  for (const ActionValue& entry : call.feedback.rewards) {
    if (entry.action == call.action()) reward = entry.value;
  }
  return reward;
}

}  // namespace fedbandit
