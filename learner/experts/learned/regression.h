#pragma once

#include <array>
#include <span>
#include <string>

#include "learner/experts/expert.h"
#include "learner/experts/learned/fit.h"
#include "learner/experts/learned/scatter.h"

namespace fedbandit::learned {

// One action's logistic regression. Its kWaves + slots inputs are a constant, the action's Gaussian
// lead, random waves of the slots, and the slots.
class Regression {
 public:
  static constexpr std::size_t kConstant = 0;
  static constexpr std::size_t kLead = 1;

  Regression(LocalSection& section, const std::string& action);

  // `inputs` is padded to whole bands, and `score` is what the outlook's fit makes of them.
  void learn(const TrainingExample& example, std::span<const double> inputs, double score,
             const Outlook& outlook);

  // Its values are the weights, padded to whole bands, and then a bonus for being little known.
  [[nodiscard]] const Fit& fit(View view) const { return fits_[view]; }
  void refit(const Outlook& outlook, const Progress& progress, double tries, double rewards,
             std::size_t actions);

 private:
  Block pull_;  // Its first number, apart from the inputs, is the total curvature.
  Scatter curvature_;
  std::array<Fit, kViews> fits_;
};

}  // namespace fedbandit::learned
