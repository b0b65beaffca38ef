#pragma once

#include "learner/exp4/views.h"

namespace fedbandit {

// Learns how far this node should trust each view. It is multiplicative weights with a fixed
// share: a little trust always returns to the prior, so a view that was useless can take over
// quickly.
class FixedShare {
 public:
  [[nodiscard]] const ByView& trust() const { return trust_; }

  // Notes by how much each view would have beaten the mixture.
  void credit(const ByView& advantages);
  // Turns the credit since the last call into trust.
  void update(double eta);

 private:
  static constexpr ByView kPrior{0.987, 0.01, 0.003};

  ByView trust_ = kPrior;
  ByView credit_{};
  double pending_ = 0;
  double events_ = 0;
};

}  // namespace fedbandit
