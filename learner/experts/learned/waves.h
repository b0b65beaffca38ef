#pragma once

#include <array>
#include <span>

#include "learner/experts/learned/kernels.h"

namespace fedbandit::learned {

// Random Fourier features, the same on every node. Half mix all the slots, which suits smooth
// shapes, and half mix one to three, which suits thresholds and pairs among irrelevant columns.
class Waves {
 public:
  Waves();

  // Takes in new slots. Wherever those are 0, the waves stay what they were.
  void grow(std::span<const std::size_t> batch_ends);
  // Writes kWaves values.
  void fill(std::span<const float> slots, float* out) const {
    make_waves(slots, frequencies_.data(), phases_.data(), out);
  }

 private:
  AlignedFloats frequencies_;
  std::array<float, kWaves> phases_{};
};

}  // namespace fedbandit::learned
