#pragma once

#include <algorithm>
#include <cmath>

#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// The logistic loss, replaced by a parabola around the score that the present fit gives. Parabolas
// add up, so a regression keeps only sums. Their slope is linear in the reward and their curvature
// does not depend on it, so a late reward is simply added.
struct Parabola {
  Parabola(double score, const Outlook& outlook)
      : expected(1 / (1 + std::exp(-std::clamp(score, -30.0, 30.0)))),
        // Without a floor, one confident mistake would throw the next fit far off.
        curvature(std::max(expected * (1 - expected), std::min(0.05, 0.25 * outlook.mean))) {}

  [[nodiscard]] double surprise(double count, double reward) const {
    return reward - count * expected;
  }

  double expected;
  double curvature;
};

}  // namespace fedbandit::learned
