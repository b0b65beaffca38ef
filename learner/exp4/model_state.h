#pragma once

#include <vector>

#include "common/config/limits.h"
#include "learner/definition/definition.h"
#include "learner/exp4/expert_state.h"
#include "learner/exp4/partition.h"
#include "learner/exp4/totals.h"

namespace fedbandit {

// A model's statistics, arranged for use. Deciding and learning meet only here.
struct ModelState {
  ModelState(Definition definition, LocalStatistics& statistics, const Limits& limits);

  // The group's own state, or a shared one if it is new and the model has too many names.
  GroupState& group_state(ExpertState& entry, const ExpertGroup& group);
  // Null if the definition no longer has that expert.
  ExpertState* find_expert(std::uint64_t fingerprint);

  Definition definition;
  Limits limits;
  std::vector<ExpertState> experts;
  Partitions partitions;
  Totals totals;
};

ModelSummary summarise(const ModelState& state, std::size_t most_experts);

}  // namespace fedbandit
