#pragma once

#include <vector>

#include "common/config/limits.h"
#include "learner/definition/definition.h"
#include "learner/exp4/adviser.h"
#include "learner/exp4/partition.h"
#include "learner/exp4/totals.h"

namespace fedbandit {

// A model's tally, arranged for use. Deciding and learning meet only here.
struct Knowledge {
  Knowledge(Definition definition, LocalTally& tally, const Limits& limits);

  // The panel's own account, or a shared one if it is new and the model has too many names.
  Account& account(Adviser& adviser, const Panel& panel);
  // Null if the definition no longer has that expert.
  Adviser* find_adviser(std::uint64_t fingerprint);

  Definition definition;
  Limits limits;
  std::vector<Adviser> advisers;
  Partitions partitions;
  Totals totals;
};

ModelSummary summarise(const Knowledge& knowledge, std::size_t most_experts);

}  // namespace fedbandit
