#pragma once

#include <cstdint>

#include "learner/exp4/snips.h"

namespace fedbandit {

// What one logged event says about a policy.
struct Trial {
  double weight;  // The policy's probability of the logged action, over the logger's.
  double reward;
  // What a model of the rewards expected, before it saw this one, of the logged action and of the
  // policy's own choice. A poor model costs precision, but adds no bias.
  double expected;
  double expected_of_policy;
};

struct RewardRange {
  double least = 0;
  double most = 1;
};

// The mean reward that a policy would have earned, three ways, each with its 95% interval.
struct OffPolicyEstimates {
  std::uint64_t events = 0;
  Interval ips;
  Interval snips;
  Interval doubly_robust;
  double effective_samples = 0;
  Reliability reliability = Reliability::too_few;
};

class OffPolicyEstimator {
 public:
  void add(const Trial& trial) {
    const double weighted = trial.weight * trial.reward;
    const double robust = trial.expected_of_policy + trial.weight * (trial.reward - trial.expected);
    ++events_;
    sums_.w += trial.weight;
    sums_.wr += weighted;
    sums_.ww += trial.weight * trial.weight;
    sums_.wwr += trial.weight * weighted;
    sums_.wwrr += weighted * weighted;
    robust_ += robust;
    robust_squares_ += robust * robust;
  }

  // Needs at least one trial. The range holds every reward that could have come.
  [[nodiscard]] OffPolicyEstimates estimates(RewardRange range) const;

 private:
  std::uint64_t events_ = 0;
  WeightedRewards sums_;  // In the rewards' own units.
  double robust_ = 0;
  double robust_squares_ = 0;
};

}  // namespace fedbandit
