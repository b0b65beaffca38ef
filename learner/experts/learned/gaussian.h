#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "learner/experts/learned/fit.h"
#include "learner/experts/learned/scatter.h"

namespace fedbandit::learned {

// The contexts in which one action earned its rewards, as a Gaussian. A handful of successes is
// enough to say where more may be found, long before a regression could.
class Gaussian {
 public:
  Gaussian(LocalSection& section, const std::string& action);

  // `slots` holds `size` values, padded to whole bands.
  void learn(double reward, std::span<const double> slots, std::size_t size);

  // Its values are the logarithm of the determinant, padding up to kLanes, and a whitening map.
  [[nodiscard]] const Fit& fit(View view) const { return fits_[view]; }
  // Shrinks the covariance towards `pooled`, the more so the less has been earned.
  void refit(View view, const Progress& progress, const float* pooled);

  // The covariance within actions, as the lower triangle of a matrix, and a spare value.
  static std::vector<float> pool(std::span<Gaussian* const> all, View view, std::size_t size);

 private:
  struct Spread {
    double reward = 0;
    std::vector<double> sums;
    std::vector<double> scatter;  // About the mean.
  };
  static void make_up_for(double missed, std::size_t slot, Spread& spread);
  Spread read(View view, std::size_t size);

  Block sums_;  // Of each slot times the reward, then of the rewards by how many slots there were.
  Scatter scatter_;
  std::array<Fit, kViews> fits_;
};

// Turns each action's cost, which is -2 log density, into its bounded lead over its best rival.
void costs_to_leads(std::span<float> costs);

}  // namespace fedbandit::learned
