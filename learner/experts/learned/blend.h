#pragma once

#include <array>
#include <span>

#include "learner/experts/expert.h"
#include "learner/experts/learned/fit.h"
#include "learner/experts/learned/scatter.h"

namespace fedbandit::learned {

// Weighs the two families' scores by how well they foretold each reward before learning it. Every
// example tells on both, so this settles sooner than EXP4, which learns only where they disagree.
class Blend {
 public:
  explicit Blend(LocalSection& section);

  // From 0 to 1. At either end, one family's work can be saved.
  float share_of_crosses(const Outlook& outlook);
  void learn(const TrainingExample& example, double curves_score, double crosses_score,
             const Outlook& outlook);
  void forget(Whose whose) { learned::forget(section_, whose); }

 private:
  const float* weights(const Outlook& outlook);

  LocalSection& section_;
  Block pull_;
  Block curvature_;
  std::array<Fit, kViews> fits_;
};

}  // namespace fedbandit::learned
