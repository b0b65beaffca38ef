#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fedbandit {

struct ExpertSummary {
  std::string name;
  double weight = 0;
};

// What the cluster has learnt in one model, as far as this process knows.
struct ModelSummary {
  std::uint64_t decisions = 0;
  std::uint64_t rewards = 0;  // Reported by callers, as opposed to assumed.
  double mean_reward = 0;     // In the caller's units.
  double disagreement = 0;    // The mean of S.
  double regret_bound = 0;    // sqrt(2 T S ln M), in units of the reward range.
  std::vector<ExpertSummary> experts;
};

}  // namespace fedbandit
