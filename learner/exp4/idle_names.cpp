#include "learner/exp4/idle_names.h"

#include <algorithm>
#include <set>
#include <vector>

#include "learner/exp4/model_state.h"

namespace fedbandit {
namespace {

using Name = NameUse::key_type;

NameUse partition_use(const ModelState& state) {
  const std::string section =
      section_prefix(state.definition->learner_fingerprint) + Partitions::kSection;
  NameUse use;
  for (const auto& [name, moments] : state.partitions.cluster_moments()) {
    use[{section, name}] = moments[Moment::kDecisions];
  }
  return use;
}

std::string section_of(const ExpertState& entry, const char* name) {
  return section_prefix(entry.fingerprint()) + name;
}

NameUse expert_use(const ModelState& state) {
  NameUse use;
  for (const ExpertState& entry : state.experts) {
    const std::string section = section_of(entry, ExpertState::kSnipsSection);
    for (const auto& [id, sum] : entry.snips().sums()) {
      const std::size_t members = SnipsAccumulator::members_in(id.size);
      if (members != 0) use[{section, id.name}] += SnipsAccumulator::read(sum, members).w;
    }
    for (const GroupSpec& spec : entry.expert().group_specs()) use.erase({section, spec.group});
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

BlockNames find_idle_names(const ModelState& state, NameUse& use) {
  NameUse partitions = partition_use(state);
  NameUse experts = expert_use(state);
  BlockNames blocks;
  std::set<std::string, std::less<>> idle_partitions;
  for (const auto& [section, name] : pick_idle(partitions, use, state.limits.partitions)) {
    blocks[section].insert(name);
    idle_partitions.insert(name);
  }
  const std::set<Name> idle_experts = pick_idle(experts, use, state.limits.named_experts);
  for (const auto& [section, name] : idle_experts) blocks[section].insert(name);

  for (const ExpertState& entry : state.experts) {
    const std::string snips = section_of(entry, ExpertState::kSnipsSection);
    for (const auto& [id, sum] : entry.weights().sums()) {
      const auto [partition, group] = split_weights_name(id.name);
      if (idle_partitions.contains(partition) ||
          idle_experts.contains({snips, std::string(group)})) {
        blocks[section_of(entry, ExpertState::kWeightsSection)].insert(id.name);
      }
    }
  }
  use = std::move(partitions);
  use.merge(experts);
  return blocks;
}

}  // namespace fedbandit
