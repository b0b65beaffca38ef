#include "node/node_metrics.h"

#include <utility>

namespace fedbandit {
namespace {

void measure_joiner(Metrics& metrics, const std::string& model, const RewardJoiner& joiner) {
  const Traffic& traffic = joiner.traffic();
  metrics.counter("decisions_total", "Decisions that this node made.", traffic.decisions,
                  {{"model", model}});
  for (const auto& [outcome, count] : {std::pair{"applied", traffic.applied},
                                       {"duplicate", traffic.duplicate},
                                       {"late", traffic.late},
                                       {"unknown", traffic.unknown}}) {
    metrics.counter("rewards_total", "Rewards that this node received.", count,
                    {{"model", model}, {"outcome", outcome}});
  }
  metrics.gauge("pending_decisions", "Decisions that await a reward.",
                static_cast<double>(joiner.pending().awaiting()), {{"model", model}});
}

}  // namespace

void measure_serving(Metrics& metrics, const Node& node, const Dispatcher& dispatcher) {
  for (const auto& [model, joiner] : node.joiners()) {
    if (joiner.has_model()) measure_joiner(metrics, model, joiner);
  }
  metrics.histogram("decide_duration_seconds",
                    "From the start of a decision's batch until it is written and answered.",
                    dispatcher.decide_latencies());
  metrics.histogram("reward_duration_seconds",
                    "From the start of a reward's batch until it is synced and answered.",
                    dispatcher.reward_latencies());
}

void measure_link(Metrics& metrics, const UplinkStatus& link, Now started) {
  metrics.merges(link.merges, link.bytes_sent, link.bytes_received,
                 Now::read().steady - link.last_merge.value_or(started).steady);
  using enum UplinkStatus::State;
  for (const auto state : {connecting, merging, offline, estranged, refused}) {
    metrics.gauge("link_state", "1 for the state of the link to the coordinator, 0 for the others.",
                  link.state == state ? 1 : 0, {{"state", std::string(name_of(state))}});
  }
}

}  // namespace fedbandit
