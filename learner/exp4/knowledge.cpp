#include "learner/exp4/knowledge.h"

#include <algorithm>
#include <utility>

namespace fedbandit {

Knowledge::Knowledge(Definition definition, LocalTally& tally, const Limits& limits)
    : definition(std::move(definition)),
      limits(limits),
      partitions(
          *this->definition,
          TallyScope(tally, this->definition->learner_fingerprint).section(Partitions::kSection),
          limits.partitions),
      totals(TallyScope(tally, this->definition->learner_fingerprint)) {
  const ModelDefinition& model = *this->definition;
  advisers.reserve(model.experts.size());
  for (const ExpertDefinition& expert : model.experts) advisers.emplace_back(expert, model, tally);
}

Account& Knowledge::account(Adviser& adviser, const Panel& panel) {
  if (Account* const known = adviser.find(panel.name, panel.members)) return *known;
  std::size_t named = 0;
  for (const Adviser& each : advisers) named += each.named();
  if (named < limits.named_experts) return adviser.open(panel.name, panel.members);
  return adviser.open_shared(panel.name, panel.members, limits.named_experts);
}

Adviser* Knowledge::find_adviser(std::uint64_t fingerprint) {
  const auto found = std::ranges::find(advisers, fingerprint, &Adviser::fingerprint);
  return found == advisers.end() ? nullptr : &*found;
}

}  // namespace fedbandit
