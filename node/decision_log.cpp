#include "node/decision_log.h"

#include <limits>
#include <utility>

#include "common/wire/decision_codec.h"
#include "common/wire/request_codec.h"

namespace fedbandit {
namespace {

constexpr std::string_view kActionSetPrefix = "menu/";

// What was once accepted stays readable, even if the limits have since been lowered.
constexpr Limits kNoLimits{.actions = std::numeric_limits<std::size_t>::max(),
                           .features = std::numeric_limits<std::size_t>::max()};

void stamp(wire::Record::Builder record, const Call& call, std::uint64_t serial, NodeTime time) {
  record.setModel(as_text(call.model));
  record.setSerial(serial);
  record.setUptimeMs(time.uptime.count());
  record.setWallMs(time.wall.time_since_epoch().count());
}

}  // namespace

DecisionLog::DecisionLog(const Store& store) : journal_(store) {
  store.for_each_value(ColumnFamily::state, kActionSetPrefix, [this](std::string_view bytes) {
    read_message<wire::Request>(
        bytes, [&](auto action_set) { decode(action_set, action_sets_[hash(bytes)]); });
  });
}

std::uint64_t DecisionLog::register_action_set(const std::vector<Action>& actions) {
  if (actions.empty()) return 0;
  const Request action_set{.actions = actions};
  std::string bytes = write_message<wire::Request>([&](auto out) { encode(action_set, out); });
  const std::uint64_t name = hash(bytes);
  if (action_sets_.emplace(name, action_set).second)
    unsaved_action_sets_.push_back(std::move(bytes));
  return name;
}

std::uint64_t DecisionLog::add_decision(const Call& call, std::uint64_t serial, NodeTime time,
                                        std::uint64_t action_set, Duration window) {
  return journal_.append<wire::Record>([&](wire::Record::Builder record) {
    stamp(record, call, serial, time);
    auto decided = record.initDecided();
    encode(call.request, decided.initRequest());
    encode(call.decision, decided.initDecision());
    decided.setActionSet(call.request.actions.empty() ? action_set : 0);
    decided.setWindowMs(window.count());
    decided.setDeferred(call.deferred);
  });
}

std::uint64_t DecisionLog::add_outcome(const Call& call, std::uint64_t serial, NodeTime time) {
  return journal_.append<wire::Record>([&](wire::Record::Builder record) {
    stamp(record, call, serial, time);
    if (call.kind == Call::Kind::activate) return record.setActivated();
    encode(call.feedback, record.initSettled());
  });
}

void DecisionLog::read_decision(wire::Record::Reader record, Call& call) const {
  const auto decided = record.getDecided();
  decode(decided.getRequest(), call.request);
  decode(decided.getDecision(), call.decision);
  std::span<const Action> defaults;
  if (decided.getActionSet() != 0) defaults = action_sets_.at(decided.getActionSet()).actions;
  call.query.resolve(call.request, defaults, kNoLimits);
  call.expires_at = WallTime(Duration(record.getWallMs() + decided.getWindowMs()));
}

void DecisionLog::read_decision(std::uint64_t position, Call& call) {
  read_message<wire::Record>(journal_.read(position),
                             [&](auto record) { read_decision(record, call); });
}

void DecisionLog::read_feedback(std::uint64_t position, Feedback& feedback) {
  read_message<wire::Record>(journal_.read(position),
                             [&](auto record) { decode(record.getSettled(), feedback); });
}

void DecisionLog::flush(WriteBatch& batch, std::size_t unwritten_bytes) {
  for (std::string& bytes : std::exchange(unsaved_action_sets_, {})) {
    std::string key = std::string(kActionSetPrefix) + number_key(hash(bytes));
    batch.put(ColumnFamily::state, std::move(key), std::move(bytes));
  }
  journal_.flush(batch, unwritten_bytes);
}

}  // namespace fedbandit
