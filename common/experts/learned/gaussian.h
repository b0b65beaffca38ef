#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "common/experts/learned/fit.h"
#include "common/experts/learned/scatter.h"

namespace fedbandit::learned {

// The contexts in which one action earned its rewards, as a Gaussian. A handful of successes is
// enough to say where more may be found, long before a regression could.
class Gaussian {
 public:
  Gaussian(LocalSection& section, const std::string& action);

  // `slots` is padded to whole bands.
  void learn(double reward, std::span<const double> slots);

  // Its values are the logarithm of the determinant, padding up to kLanes, and a whitening map.
  [[nodiscard]] const Fit& fit(View view) const { return fits_[view]; }
  // Shrinks the covariance towards `pooled`, the more so the less has been earned.
  void refit(View view, const Progress& progress, std::span<const float> pooled);

  // Fills the lower triangle of `pooled` with the covariance within actions.
  static void pool(std::span<Gaussian* const> all, View view, std::size_t size,
                   std::span<float> pooled);

 private:
  struct Spread {
    double reward;
    std::vector<double> sums;
    std::vector<double> scatter;  // About the mean.
  };
  Spread read(View view, std::size_t size);

  Block sums_;  // Of the rewards, and of each slot times the reward.
  Scatter scatter_;
  std::array<Fit, kViews> fits_;
};

// Turns each action's cost, which is -2 log density, into its bounded lead over its best rival.
void costs_to_leads(std::span<float> costs);

}  // namespace fedbandit::learned
