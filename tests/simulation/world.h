#pragma once

#include <cstdint>

#include "learner/statistics/statistics.h"

namespace fedbandit::simulation {

// Runs a cluster through faults drawn from the seed, then lets it heal. Throws if a promise is
// broken. Returns how often each situation of interest arose.
ByName<std::size_t> simulate(std::uint64_t seed);

}  // namespace fedbandit::simulation
