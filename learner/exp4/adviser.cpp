#include "learner/exp4/adviser.h"

#include <format>

namespace fedbandit {

Weights& Account::weights(std::uint64_t partition) {
  if (const auto found = partitions_.find(partition); found != partitions_.end()) {
    return found->second;
  }
  const std::string block = weights_name(partition_name(partition), name_);
  return partitions_.try_emplace(partition, section_, block, members_).first->second;
}

Adviser::Adviser(const ExpertDefinition& expert, const ModelDefinition& model, LocalTally& tally)
    : model_(model),
      fingerprint_(expert.fingerprint),
      expert_(make_expert(expert, model)),
      weights_(TallyScope(tally, fingerprint_).section(kWeightsSection)),
      evidence_(TallyScope(tally, fingerprint_).section(kEvidenceSection)) {
  expert_->attach(TallyScope(tally, fingerprint_));
  for (const Roster& roster : expert_->rosters()) {
    evidence_.sum(roster.panel, Evidence::size_for(roster.members));
    ++rostered_;
  }
}

Account* Adviser::find(std::string_view panel, std::size_t members) {
  if (const auto found = accounts_.find(hash(panel, members)); found != accounts_.end()) {
    return &found->second;
  }
  const bool known = panel == model_.baseline || evidence_.find(panel, Evidence::size_for(members));
  return known ? &open(panel, members) : nullptr;
}

Account& Adviser::open(std::string_view panel, std::size_t members) {
  const auto [entry, added] =
      accounts_.try_emplace(hash(panel, members), weights_, evidence_, panel, members);
  Account& account = entry->second;
  if (added && model_.mode == Mode::shadow) account.baseline = baseline_in(panel, members);
  return account;
}

Account& Adviser::open_shared(std::string_view panel, std::size_t members, std::size_t limit) {
  return open(std::format("(others {})", hash(panel) % std::max<std::size_t>(limit, 1)), members);
}

std::optional<std::size_t> Adviser::baseline_in(std::string_view panel, std::size_t members) const {
  if (model_.baseline.empty()) return std::nullopt;
  const auto [entry, added] = baselines_.try_emplace({std::string(panel), members});
  for (std::size_t member = 0; added && member < members && !entry->second; ++member) {
    if (expert_name(*expert_, panel, members, member) == model_.baseline) entry->second = member;
  }
  return entry->second;
}

std::string weights_name(std::string_view partition, std::string_view panel) {
  return std::format("{}/{}", partition, panel);
}

std::pair<std::string_view, std::string_view> split_weights_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  return {name.substr(0, slash), name.substr(slash + 1)};
}

}  // namespace fedbandit
