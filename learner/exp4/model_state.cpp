#include "learner/exp4/model_state.h"

#include <algorithm>
#include <utility>

namespace fedbandit {

ModelState::ModelState(Definition definition, LocalStatistics& statistics, const Limits& limits)
    : definition(std::move(definition)),
      limits(limits),
      partitions(*this->definition,
                 StatisticsScope(statistics, this->definition->learner_fingerprint)
                     .section(Partitions::kSection),
                 limits.partitions),
      totals(StatisticsScope(statistics, this->definition->learner_fingerprint)) {
  const ModelDefinition& model = *this->definition;
  experts.reserve(model.experts.size());
  for (const ExpertDefinition& expert : model.experts)
    experts.emplace_back(expert, model, statistics);
}

GroupState& ModelState::group_state(ExpertState& entry, const ExpertGroup& group) {
  if (GroupState* const known = entry.find(group.name, group.members)) return *known;
  std::size_t named = 0;
  for (const ExpertState& each : experts) named += each.named();
  if (named < limits.named_experts) return entry.open(group.name, group.members);
  return entry.open_shared(group.name, group.members, limits.named_experts);
}

ExpertState* ModelState::find_expert(std::uint64_t fingerprint) {
  const auto found = std::ranges::find(experts, fingerprint, &ExpertState::fingerprint);
  return found == experts.end() ? nullptr : &*found;
}

}  // namespace fedbandit
