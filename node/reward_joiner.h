#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "learner/merge/model_set.h"
#include "node/call.h"
#include "node/decision_id.h"
#include "node/decision_log.h"
#include "node/pending_table.h"

namespace fedbandit {

// What one model has served in this run.
struct Traffic {
  std::uint64_t decisions = 0;
  std::uint64_t applied = 0;
  std::uint64_t duplicate = 0;
  std::uint64_t late = 0;
  std::uint64_t unknown = 0;
};

struct NodeSettings {
  std::string name;
  std::uint64_t seed = 0;  // With a decision's serial number, it draws the action.
  std::uint64_t run = 0;   // Random and never 0: this run's origin.
  Limits limits;
};

// One model's decisions on one node: makes them, journals them, and joins rewards to them. A joiner
// outlives its model, so that its serial numbers are never used twice.
class RewardJoiner {
 public:
  RewardJoiner(std::string_view model, const NodeSettings& settings, DecisionLog& log,
               PendingTable pending = {});

  // Follows any change to the model, which is null if it was removed. Returns whether there was
  // one.
  bool bind(const LocalModel* local);
  [[nodiscard]] bool has_model() const { return model_ != nullptr; }

  // These answer each call, or set its refusal. A full journal takes no new decision.
  void decide(std::span<Call* const> calls, NodeTime now, bool journal_full);
  void report(Call& call, NodeTime now);

  // Takes in a record from the journal at a restart. `learn` says that the statistics lack it.
  void recover(wire::Record::Reader record, std::uint64_t position, bool learn);

  void advance(Duration uptime);
  // Forgets what it can of the decisions before `position`. Returns where the oldest one left lies.
  std::optional<std::uint64_t> forget_before(std::uint64_t position, Duration uptime);

  [[nodiscard]] const PendingTable& pending() const { return pending_; }
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  bool answer_again(Call& call, NodeTime now);
  void admit(Call& call, NodeTime now, bool journal_full);
  void decide_batch(NodeTime now);
  [[nodiscard]] Refusal refuse_unknown(std::string_view id);
  void learn_outcome(const Call& outcome, std::uint64_t serial);
  void mark_outcome(const Call& outcome, std::uint64_t serial, std::uint64_t position);

  const NodeSettings& settings_;
  DecisionLog& log_;
  IdGenerator ids_;
  std::uint64_t seed_;
  PendingTable pending_;
  Traffic traffic_;

  Model* model_ = nullptr;
  std::uint64_t incarnation_ = 0;
  std::uint64_t fingerprint_ = 0;
  std::uint64_t action_set_ = 0;
  Duration window_{};

  std::vector<Call*> batch_;
  std::vector<const Query*> queries_;
  std::vector<std::uint64_t> random_bits_;
  std::vector<Decision*> decisions_;
  Call recalled_;
};

}  // namespace fedbandit
