#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "learner/definition/definition.h"

namespace fedbandit {

// The sums from which the learning rate and the exploration follow.
struct Moment {
  enum : std::uint8_t {
    kChanges,    // This never shrinks, so it tells when weights are out of date.
    kDecisions,  // Whether or not they are learnt from.
    kEvents,
    kReward,
    kSquare,
    kUpside,
    kUpsideSquare,
    kDisagreement,  // Of S.
    kLogExperts,    // Of ln M, where M counts the experts that advised.
    kCount,
  };
};

using Moments = std::array<double, Moment::kCount>;

struct Rates {
  double eta = 0;
  double exploration = 0;  // gamma, for each unit of S.
  double implicit_exploration = 0;
};

Rates rates_of(const Moments& moments, const ModelDefinition& model);

}  // namespace fedbandit
