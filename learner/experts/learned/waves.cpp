#include "learner/experts/learned/waves.h"

#include <cmath>
#include <numbers>

#include "common/base/hash.h"

namespace fedbandit::learned {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

double random_normal(std::uint64_t seed) {
  return std::sqrt(-2 * std::log(1 - unit_interval(random_at(seed, 0)))) *
         std::cos(kTurn * unit_interval(random_at(seed, 1)));
}

// In radians for each unit of the slot, which is one of `slots`.
double frequency(std::size_t wave, std::size_t slot, std::size_t slots) {
  const double draw = random_normal(random_at(wave, slot));
  if (wave % 2 == 0) return draw / std::sqrt(slots);
  const std::size_t picks = 1 + wave % 3;
  for (std::size_t pick = 0; pick < picks; ++pick) {
    if (random_at(~wave, pick) % slots == slot) return 1.5 * draw / std::sqrt(picks);
  }
  return 0;
}

}  // namespace

Waves::Waves() {
  for (std::size_t wave = 0; wave < kWaves; ++wave) {
    phases_[wave] = static_cast<float>(unit_interval(random_at(kWaves, wave)));
  }
}

void Waves::grow(std::span<const std::size_t> batch_ends) {
  for (std::size_t slot = frequencies_.size() / kWaves; slot < batch_ends.size(); ++slot) {
    for (std::size_t wave = 0; wave < kWaves; ++wave) {
      frequencies_.push_back(static_cast<float>(frequency(wave, slot, batch_ends[slot]) / kTurn));
    }
  }
}

}  // namespace fedbandit::learned
