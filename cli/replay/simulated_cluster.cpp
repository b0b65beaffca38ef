#include "cli/replay/simulated_cluster.h"

#include <algorithm>

#include "common/base/error.h"

namespace fedbandit {

SimulatedCluster::SimulatedCluster(const Config& config, const Definition& definition,
                                   std::size_t nodes)
    : model_name_(definition->name()), ledger_(1, config.merge_interval) {
  ledger_.define(definition);
  for (std::size_t number = 1; number <= nodes; ++number) {
    Node& node = nodes_.emplace_back("node-" + std::to_string(number), Replica(config.limits),
                                     MergeSchedule(number));
    if (nodes == 1) {
      node.replica.define(definition);
      node.model = node.replica.find(model_name_);
    } else {
      node.replica.start_run(number);
      merge(node, {});
    }
  }
}

void SimulatedCluster::merge_due(std::size_t busy_node, Duration now) {
  if (nodes_.size() == 1) return;
  Node& busy = nodes_[busy_node];
  if (busy.schedule.due(now, busy.replica.urgent())) merge(busy, now);
  if (now < next_deadline_) return;
  next_deadline_ = Duration::max();
  for (Node& node : nodes_) {
    if (node.schedule.due(now, false)) merge(node, now);
    next_deadline_ = std::min(next_deadline_, node.schedule.deadline());
  }
}

ModelSummary SimulatedCluster::summarise(Duration now) {
  if (nodes_.size() > 1) {
    for (Node& node : nodes_) merge(node, now);
  }
  return nodes_.back().model->summary();
}

void SimulatedCluster::merge(Node& node, Duration now) {
  MergeReply reply = ledger_.merge(node.replica.begin_merge(), node.name, now);
  const Duration interval = reply.interval;
  const std::string reason = reply.reason;
  if (!node.replica.finish_merge(std::move(reply))) {
    throw Error(Code::internal, "the merge of " + node.name + " was refused: " + reason);
  }
  node.schedule.on_success(now, interval);
  node.model = node.replica.find(model_name_);
}

}  // namespace fedbandit
