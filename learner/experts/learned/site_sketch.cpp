#include "learner/experts/learned/site_sketch.h"

#include <algorithm>
#include <array>

namespace fedbandit::learned {
namespace {

constexpr std::size_t kBuckets = 64;
enum AfterBuckets : std::uint8_t { kSketchCount = kBuckets, kSketchReward, kEnergy, kSketchSize };

}  // namespace

SiteSketch::SiteSketch(LocalSection& section) : sums_(section, "sketch", kSketchSize) {}

void SiteSketch::add(const TrainingExample& example, std::span<const Term> terms) {
  const std::span<double> sums = sums_.add();
  sums[kSketchCount] += example.count;
  if (example.reward == 0) return;
  double energy = 0;
  for (const Term& term : terms) {
    const double sign = 1 - 2 * static_cast<double>(term.key / kBuckets % 2);
    sums[term.key % kBuckets] += sign * example.reward * term.value;
    energy += term.value * term.value;
  }
  sums[kSketchReward] += example.reward;
  sums[kEnergy] += example.reward * example.reward * energy;
}

bool SiteSketch::differs(bool did_before) const {
  constexpr double kBeyondChance = 6;
  constexpr double kMatters = 0.03;
  constexpr double kFewestExamples = 16;
  const double own = sums_.at(kSite, kSketchCount);
  const double others = sums_.at(kRecent, kSketchCount) - own;
  if (std::min(own, others) < kFewestExamples) return false;
  std::array<double, kSketchSize> mine{};
  std::array<double, kSketchSize> theirs{};
  sums_.read(kSite, mine);
  sums_.read(kRecent, theirs);
  for (std::size_t i = 0; i < kSketchSize; ++i) {
    theirs[i] = (theirs[i] - mine[i]) / others;
    mine[i] /= own;
  }

  // A node that joined late earns more than the others did on average, and is no different for it.
  const double lag =
      mine[kSketchReward] > theirs[kSketchReward] ? theirs[kSketchReward] / mine[kSketchReward] : 1;
  double gap = 0;
  double size = 0;
  for (std::size_t i = 0; i < kBuckets; ++i) {
    const double difference = lag * mine[i] - theirs[i];
    gap += difference * difference;
    size += theirs[i] * theirs[i];
  }
  const double chance = std::max(mine[kEnergy], theirs[kEnergy]) * (1 / own + 1 / others);
  return gap > (did_before ? 0.25 : 1) * std::max(kBeyondChance * chance, kMatters * size);
}

}  // namespace fedbandit::learned
