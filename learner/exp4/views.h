#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace fedbandit {

// Three bodies of evidence, each of which gives its own weights: everything that the cluster has
// seen, what this node has seen, and what the cluster has seen lately.
enum View : std::uint8_t { kCluster, kSite, kRecent, kViews };

using ByView = std::array<double, kViews>;

// A number for each view and one spare, so that one SIMD instruction serves every view.
using Lanes = float __attribute__((vector_size(16)));

// Derives the recent view from a total that only ever gets added to.
class ExponentialDecay {
 public:
  static constexpr double kHalfLife = 3'000;  // In the cluster's events.

  explicit ExponentialDecay(double events) {
    const double exponent = events * (std::log(2.0) / kHalfLife);
    if (exponent <= 0) return;
    const double lost = -std::expm1(-exponent);
    of_old_ = 1 - lost;
    // A merge can bring many half-lives at once. They are taken to be alike.
    of_new_ = lost / exponent;
  }

  [[nodiscard]] double operator()(double recent, double added) const {
    return of_old_ * recent + of_new_ * added;
  }

 private:
  double of_old_ = 1;
  double of_new_ = 1;
};

}  // namespace fedbandit
