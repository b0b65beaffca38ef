#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/wire/journal.capnp.h"
#include "node/call.h"
#include "storage/journal.h"

namespace fedbandit {

// A node's own clock, which stands still while it is down, beside the one that people read.
struct NodeTime {
  Duration uptime{};
  WallTime wall;
};

// Writes calls to the journal, and reads them back as calls.
class DecisionLog {
 public:
  explicit DecisionLog(const Store& store);

  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] const Journal& journal() const { return journal_; }

  // Returns a name for a model's own actions. They are stored once rather than in each decision,
  // and outlive the definition, since its pending decisions do.
  std::uint64_t register_action_set(const std::vector<Action>& actions);

  // These return the record's position.
  std::uint64_t add_decision(const Call& call, std::uint64_t serial, NodeTime time,
                             std::uint64_t action_set, Duration window);
  std::uint64_t add_outcome(const Call& call, std::uint64_t serial, NodeTime time);

  // These overwrite the call's request, query, decision and expiry.
  void read_decision(wire::Record::Reader record, Call& call) const;
  void read_decision(std::uint64_t position, Call& call);
  void read_feedback(std::uint64_t position, Feedback& feedback);

  // See Journal::flush().
  void flush(WriteBatch& batch, std::size_t unwritten_bytes);

 private:
  Journal journal_;
  std::map<std::uint64_t, Request> action_sets_;
  std::vector<std::string> unsaved_action_sets_;
};

}  // namespace fedbandit
