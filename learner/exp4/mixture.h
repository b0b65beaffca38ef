#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learner/exp4/group_weights.h"
#include "learner/exp4/partition.h"
#include "learner/experts/advice.h"

namespace fedbandit {

// A group that advises, with its refreshed weights.
struct WeightedGroup {
  const ExpertGroup* group;
  const GroupWeights* weights;
};

// Turns advice and weights into a distribution over the actions. It keeps only working memory.
class Mixture {
 public:
  // Weighs the groups against each other, and none that abstains. With none, all actions are even.
  void mix(std::span<const WeightedGroup> groups, const PolicyParameters& parameters,
           std::size_t actions);

  // The mixture of the views, with exploration.
  [[nodiscard]] std::span<const double> probabilities() const { return probabilities_; }
  [[nodiscard]] double disagreement() const { return disagreement_; }
  // Appends an action's entry of Decision::support.
  void append_support(std::size_t action, std::vector<double>& support) const;

 private:
  struct ActionMass {
    ByView views;
    double peak;  // The largest share that any expert gave.
  };

  void weigh_groups(std::span<const WeightedGroup> groups, const ByView& eta);
  void add_picks(const ExpertGroup& group, std::span<const Lanes> weights, const ByView& factor);
  void add_many_picks(const ExpertGroup& group, std::span<const Lanes> weights,
                      const ByView& factor);
  void add_shares(const ExpertGroup& group, std::span<const Lanes> weights, const ByView& factor);
  void add(std::size_t action, Lanes weight, const ByView& factor, double peak);
  [[nodiscard]] double mixture(const ActionMass& action_mass) const;
  void explore(double exploration);

  ByView trust_{};
  std::vector<ByView> factors_;  // Turn each group's weights into probabilities.
  std::vector<Lanes> bins_;
  std::vector<ActionMass> masses_;
  std::vector<double> probabilities_;
  double disagreement_ = 0;
};

// The action that random bits draw. It never has probability 0.
ActionIndex sample(std::span<const double> probabilities, std::uint64_t random_bits);

}  // namespace fedbandit
