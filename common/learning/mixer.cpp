#include "common/learning/mixer.h"

#include <algorithm>

namespace fedbandit {

void Mixer::credit(const ByView& advantages) {
  for (std::size_t view = 0; view < kViews; ++view) credit_[view] += advantages[view];
  ++pending_;
}

void Mixer::update(double eta) {
  if (pending_ == 0) return;
  events_ += pending_;
  double total = 0;
  for (std::size_t view = 0; view < kViews; ++view) {
    total += trust_[view] *= std::exp(std::clamp(eta * credit_[view], -1.0, 1.0));
  }
  const double share = 0.1 * pending_ / events_;
  for (std::size_t view = 0; view < kViews; ++view) {
    trust_[view] = (1 - share) * trust_[view] / total + share * kPrior[view];
  }
  credit_ = {};
  pending_ = 0;
}

}  // namespace fedbandit
