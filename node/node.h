#pragma once

#include <span>
#include <vector>

#include "learner/merge/replica.h"
#include "node/node_state.h"
#include "node/reward_joiner.h"
#include "storage/model_store.h"
#include "storage/spool.h"

namespace fedbandit {

// The core of a node. It reads its store but never writes it, and has no clock, socket or thread.
// Whatever a call changes comes out of take_writes(), and node/durable.h says when the call's
// result may be shown.
class Node {
 public:
  // Recovers from the store: the saved statistics, then the journal's records since, and then those
  // that only the spool holds.
  Node(const Store& store, SpoolFile& spool, NodeSettings settings, Now now);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  // Answers each call that has no refusal yet, or sets its refusal.
  void serve(std::span<Call> calls, Now now);
  // Follows serve(). `unwritten_bytes` of the batches taken so far have yet to reach the store.
  void spool_records(std::size_t unwritten_bytes);
  // Whether every record would survive the death of the process, were no more written.
  [[nodiscard]] bool spooled() const { return spool_.complete(); }
  // Whether take_writes() should not be put off any longer.
  [[nodiscard]] bool writes_due() const { return !spooled() || log_.journal().has_whole_chunk(); }

  // As Replica's. A request that carries deltas may be sent only once the writes are synced.
  MergeRequest begin_merge(bool introduce);
  bool finish_merge(MergeReply reply);

  // Every other change to the models or to the merge state goes through here.
  template <class Change>
  void update(Change&& change) {
    change(replica_);
    bind_joiners();
    state_due_ = true;
  }

  // Closes windows, and now and then has the statistics saved, which bounds the work of a restart.
  // Call it about once a second.
  void tick(Now now);
  // Has them saved now, so that the next run goes on exactly where this one stops.
  void prepare_to_stop(Now now);
  // The writes are added to `batch`.
  WriteBatch take_writes(std::size_t unwritten_bytes = 0, WriteBatch batch = {});

  [[nodiscard]] const NodeSettings& settings() const { return settings_; }
  [[nodiscard]] const Replica& replica() const { return replica_; }
  [[nodiscard]] const ByName<RewardJoiner>& joiners() const { return joiners_; }
  [[nodiscard]] const DecisionLog& log() const { return log_; }
  [[nodiscard]] Duration uptime() const { return uptime_; }

 private:
  struct LastSave {
    std::uint64_t journal_end = 0;
    std::size_t bytes = 0;
    Duration uptime{};
  };

  void recover(const NodeState& state);
  bool bind_joiners();
  NodeTime read_time(Now now);
  RewardJoiner& joiner_of(const Call& call);
  void report(Call& call, NodeTime now);
  void decide_all(NodeTime now);
  [[nodiscard]] bool journal_full() const;
  [[nodiscard]] std::uint64_t unsaved_journal() const;
  [[nodiscard]] bool save_pays() const;
  void save_state(WriteBatch& batch);

  NodeSettings settings_;
  NodeStateStore state_store_;
  ModelStore model_store_;
  Replica replica_;
  DecisionLog log_;
  Spool spool_;
  ByName<RewardJoiner> joiners_;

  Duration uptime_{};
  Duration uptime_offset_{};
  bool state_due_ = true;
  bool merge_unsaved_ = false;
  bool uptime_due_ = false;
  LastSave saved_;
  std::vector<Call*> deciding_;
  std::vector<Call*> reporting_later_;
};

}  // namespace fedbandit
