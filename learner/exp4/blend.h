#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learner/exp4/partition.h"
#include "learner/exp4/weights.h"
#include "learner/experts/advice.h"

namespace fedbandit {

// A panel that advises, with its refreshed weights.
struct WeightedPanel {
  const Panel* panel;
  const Weights* weights;
};

// Turns advice and weights into a distribution over the actions. It keeps only working memory.
class Blend {
 public:
  // Weighs the panels against each other, and none that abstains. With none, all actions are even.
  void mix(std::span<const WeightedPanel> panels, const Outlook& outlook, std::size_t actions);

  // The mixture of the views, with exploration.
  [[nodiscard]] std::span<const double> probabilities() const { return probabilities_; }
  [[nodiscard]] double disagreement() const { return disagreement_; }
  // Appends an action's entry of Decision::support.
  void append_support(std::size_t action, std::vector<double>& support) const;

 private:
  struct Opinion {
    ByView views;
    double peak;  // The largest share that any expert gave.
  };

  void weigh_panels(std::span<const WeightedPanel> panels, const ByView& eta);
  void add_picks(const Panel& panel, std::span<const Lanes> weights, const ByView& factor);
  void add_many_picks(const Panel& panel, std::span<const Lanes> weights, const ByView& factor);
  void add_shares(const Panel& panel, std::span<const Lanes> weights, const ByView& factor);
  void add(std::size_t action, Lanes weight, const ByView& factor, double peak);
  [[nodiscard]] double mixture(const Opinion& opinion) const;
  void explore(double exploration);

  ByView trust_{};
  std::vector<ByView> factors_;  // Turn each panel's weights into probabilities.
  std::vector<Lanes> bins_;
  std::vector<Opinion> opinions_;
  std::vector<double> probabilities_;
  double disagreement_ = 0;
};

// The action that a ticket draws. It never has probability 0.
ActionIndex sample(std::span<const double> probabilities, std::uint64_t ticket);

}  // namespace fedbandit
