#include "learner/exp4/expert_state.h"

#include <format>

namespace fedbandit {

GroupWeights& GroupState::weights(std::uint64_t partition) {
  if (const auto found = partitions_.find(partition); found != partitions_.end()) {
    return found->second;
  }
  const std::string block = weights_name(partition_name(partition), name_);
  return partitions_.try_emplace(partition, section_, block, members_).first->second;
}

ExpertState::ExpertState(const ExpertDefinition& expert, const ModelDefinition& model,
                         LocalStatistics& statistics)
    : model_(model),
      fingerprint_(expert.fingerprint),
      expert_(make_expert(expert, model)),
      weights_(StatisticsScope(statistics, fingerprint_).section(kWeightsSection)),
      snips_(StatisticsScope(statistics, fingerprint_).section(kSnipsSection)) {
  expert_->attach(StatisticsScope(statistics, fingerprint_));
  for (const GroupSpec& spec : expert_->group_specs()) {
    snips_.sum(spec.group, SnipsAccumulator::size_for(spec.members));
    ++declared_;
  }
}

GroupState* ExpertState::find(std::string_view group, std::size_t members) {
  if (const auto found = groups_.find(hash(group, members)); found != groups_.end()) {
    return &found->second;
  }
  const bool known =
      group == model_.baseline || snips_.find(group, SnipsAccumulator::size_for(members));
  return known ? &open(group, members) : nullptr;
}

GroupState& ExpertState::open(std::string_view group, std::size_t members) {
  const auto [entry, added] =
      groups_.try_emplace(hash(group, members), weights_, snips_, group, members);
  GroupState& group_state = entry->second;
  if (added && model_.mode == Mode::shadow) group_state.baseline = baseline_in(group, members);
  return group_state;
}

GroupState& ExpertState::open_shared(std::string_view group, std::size_t members,
                                     std::size_t limit) {
  return open(std::format("(others {})", hash(group) % std::max<std::size_t>(limit, 1)), members);
}

std::optional<std::size_t> ExpertState::baseline_in(std::string_view group,
                                                    std::size_t members) const {
  if (model_.baseline.empty()) return std::nullopt;
  const auto [entry, added] = baselines_.try_emplace({std::string(group), members});
  for (std::size_t member = 0; added && member < members && !entry->second; ++member) {
    if (expert_name(*expert_, group, members, member) == model_.baseline) entry->second = member;
  }
  return entry->second;
}

std::string weights_name(std::string_view partition, std::string_view group) {
  return std::format("{}/{}", partition, group);
}

std::pair<std::string_view, std::string_view> split_weights_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  return {name.substr(0, slash), name.substr(slash + 1)};
}

}  // namespace fedbandit
