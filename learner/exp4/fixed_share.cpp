#include "learner/exp4/fixed_share.h"

#include <algorithm>

namespace fedbandit {

void FixedShare::credit(const ByView& advantages) {
  for (std::size_t view = 0; view < kViews; ++view) credit_[view] += advantages[view];
  ++pending_;
}

void FixedShare::update(double eta) {
  if (pending_ == 0) return;
  events_ += pending_;
  double total = 0;
  for (std::size_t view = 0; view < kViews; ++view) {
    // An exponential in place of 1 + x would let noise alone raise a view that is rarely tried.
    total += trust_[view] *= 1 + std::clamp(eta * credit_[view], -0.7, 1.0);
  }
  const double share = 0.2 * pending_ / events_;
  for (std::size_t view = 0; view < kViews; ++view) {
    trust_[view] = (1 - share) * trust_[view] / total + share * kPrior[view];
  }
  credit_ = {};
  pending_ = 0;
}

}  // namespace fedbandit
