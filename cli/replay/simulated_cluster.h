#pragma once

#include <cstddef>
#include <deque>
#include <string>

#include "learner/config/config.h"
#include "learner/merge/ledger.h"
#include "learner/merge/merge_schedule.h"
#include "learner/merge/replica.h"

namespace fedbandit {

// The production nodes and ledger for one model, joined by function calls that take no time. A
// single node stands alone, with no coordinator.
class SimulatedCluster {
 public:
  SimulatedCluster(const Config& config, const Definition& definition, std::size_t nodes);

  [[nodiscard]] Model& model(std::size_t node) { return *nodes_[node].model; }

  // Merges `busy_node` if what it has just decided calls for it, and any node whose time has come.
  void merge_due(std::size_t busy_node, Duration now);
  // Merges every node, and returns what they have learnt together.
  ModelSummary summarise(Duration now);

 private:
  struct Node {
    std::string name;
    Replica replica;
    MergeSchedule schedule;
    Model* model = nullptr;
  };

  void merge(Node& node, Duration now);

  std::string model_name_;
  Ledger ledger_;
  std::deque<Node> nodes_;
  Duration next_deadline_{};  // No node's is earlier.
};

}  // namespace fedbandit
