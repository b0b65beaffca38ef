#pragma once

#include <cstdint>
#include <span>

#include "learner/request/query.h"

namespace fedbandit {

struct Softmax {
  double top;   // The largest advantage.
  double mass;  // The sum of the weights, so at least 1.
};

// weights[i] = exp(eta (advantages[i] - top)), raised to 1e-26 or so to keep clear of denormals.
Softmax exponentiate(std::span<const double> advantages, double eta, std::span<float> weights);

// Sets bit i of `bits`, which must be zero, where picks[i] is `action`.
void mark_agreement(std::span<const ActionIndex> picks, ActionIndex action,
                    std::span<std::uint64_t> bits);

}  // namespace fedbandit
