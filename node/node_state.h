#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "learner/merge/replica.h"
#include "storage/store.h"

namespace fedbandit {

// What a node stores besides its models and its journal.
struct NodeState {
  struct JoinerMarks {
    std::uint64_t first_serial = 0;
    std::uint64_t void_before = 0;
  };

  SyncState sync;
  std::uint64_t run = 0;  // The last one, whose records the spool may hold.
  Duration uptime{};
  std::uint64_t journal_start = 0;    // The oldest record kept.
  std::uint64_t journal_pending = 0;  // The oldest decision still remembered.
  std::uint64_t journal_learnt =
      0;  // The statistics hold every record before this, and none after.
  ByName<JoinerMarks> joiners;
};

class NodeStateStore {
 public:
  NodeState load(const Store& store);
  void save(const NodeState& state, WriteBatch& batch);
  static void save_uptime(Duration uptime, WriteBatch& batch);

 private:
  std::vector<std::shared_ptr<const Delta>> saved_outbox_;
};

}  // namespace fedbandit
