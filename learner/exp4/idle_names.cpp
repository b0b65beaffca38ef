#include "learner/exp4/idle_names.h"

#include <algorithm>
#include <set>
#include <vector>

#include "learner/exp4/knowledge.h"

namespace fedbandit {
namespace {

using Name = NameUse::key_type;

NameUse partition_use(const Knowledge& knowledge) {
  const std::string section =
      section_prefix(knowledge.definition->learner_fingerprint) + Partitions::kSection;
  NameUse use;
  for (const auto& [name, moments] : knowledge.partitions.cluster_moments()) {
    use[{section, name}] = moments[Moment::kDecisions];
  }
  return use;
}

std::string section_of(const Adviser& adviser, const char* name) {
  return section_prefix(adviser.fingerprint()) + name;
}

NameUse expert_use(const Knowledge& knowledge) {
  NameUse use;
  for (const Adviser& adviser : knowledge.advisers) {
    const std::string section = section_of(adviser, Adviser::kEvidenceSection);
    for (const auto& [id, sum] : adviser.evidence().sums()) {
      const std::size_t members = Evidence::members_in(id.size);
      if (members != 0) use[{section, id.name}] += Evidence::read(sum, members).w;
    }
    for (const Roster& roster : adviser.expert().rosters()) use.erase({section, roster.panel});
  }
  return use;
}

std::set<Name> pick_idle(const NameUse& now, const NameUse& before, std::size_t limit) {
  if (now.size() < limit) return {};
  std::vector<std::pair<Name, double>> idle;
  std::ranges::set_intersection(now, before, std::back_inserter(idle));
  std::ranges::stable_sort(idle, {}, &std::pair<Name, double>::second);
  idle.resize(std::min(idle.size(), now.size() - limit / 2));
  std::set<Name> picked;
  for (const auto& [name, events] : idle) picked.insert(name);
  return picked;
}

}  // namespace

BlockNames find_idle_names(const Knowledge& knowledge, NameUse& use) {
  NameUse partitions = partition_use(knowledge);
  NameUse experts = expert_use(knowledge);
  BlockNames blocks;
  std::set<std::string, std::less<>> idle_partitions;
  for (const auto& [section, name] : pick_idle(partitions, use, knowledge.limits.partitions)) {
    blocks[section].insert(name);
    idle_partitions.insert(name);
  }
  const std::set<Name> idle_experts = pick_idle(experts, use, knowledge.limits.named_experts);
  for (const auto& [section, name] : idle_experts) blocks[section].insert(name);

  for (const Adviser& adviser : knowledge.advisers) {
    const std::string evidence = section_of(adviser, Adviser::kEvidenceSection);
    for (const auto& [id, sum] : adviser.weights().sums()) {
      const auto [partition, panel] = split_weights_name(id.name);
      if (idle_partitions.contains(partition) ||
          idle_experts.contains({evidence, std::string(panel)})) {
        blocks[section_of(adviser, Adviser::kWeightsSection)].insert(id.name);
      }
    }
  }
  use = std::move(partitions);
  use.merge(experts);
  return blocks;
}

}  // namespace fedbandit
