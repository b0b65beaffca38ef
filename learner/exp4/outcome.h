#pragma once

#include <optional>
#include <vector>

#include "learner/exp4/decision.h"
#include "learner/request/query.h"

namespace fedbandit {

// What one reward adds to the sums. Every sum is linear in these, so a late reward adds the
// difference of two outcomes and a cancellation subtracts one.
struct Outcome {
  double count = 0;
  double reward = 0;  // Scaled to [0, 1].
  double square = 0;
  double upside = 0;  // max(reward - baseline, 0).
  double upside_square = 0;
  double gain = 0;       // Credited to each expert in proportion to its share of the chosen action.
  double view_gain = 0;  // Likewise to each view, with the baseline raised by its gap.

  Outcome operator-(const Outcome& other) const {
    return {count - other.count,
            reward - other.reward,
            square - other.square,
            upside - other.upside,
            upside_square - other.upside_square,
            gain - other.gain,
            view_gain - other.view_gain};
  }
};

// The inverse of a probability, capped so that no number of decisions can overflow a sum.
double importance(double probability);

// A reward within the range as a number in [0, 1].
double scale_reward(const Terms& terms, double reward);

Outcome outcome_of(const Decision& decision, double scaled_reward);
// The outcome of the default reward, or nothing at all for "skip".
Outcome assumed_outcome(const Decision& decision);

// Throws Error unless the feedback fits the definition that made the decision.
void check_feedback(const Query& query, const Decision& decision, const Feedback& feedback);

// The scaled reward of each action, from checked feedback. One that is left out has the default
// reward, or else the lowest.
void spread_rewards(const Query& query, const Terms& terms, const Feedback& feedback,
                    std::vector<double>& rewards);

}  // namespace fedbandit
