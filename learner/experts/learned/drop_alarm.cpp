#include "learner/experts/learned/drop_alarm.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::learned {

void DropAlarm::expect(const Outlook& usual) {
  // The floor keeps a few failures from counting as a fall where there were next to none.
  const double spread =
      std::max(std::sqrt(usual.dispersion * usual.mean * (1 - usual.mean)), usual.mean / 4);
  usual_ = std::max(usual.mean - 2 * spread / std::sqrt(usual.count + 1), 0.0);
  drop_ = std::min(usual_ / 5, spread / 2);
  slope_ = drop_ / (spread * spread);
}

// The allowance is kept for many times its own length, so that the next hitch finds it in place.
void DropAlarm::allow_for_disorder(double decisions, double judged) {
  constexpr double kShortestMemory = 10'000;
  constexpr double kMemoryPerDecision = 100;
  const double memory = kShortestMemory + kMemoryPerDecision * patience_;
  patience_ = std::max(patience_ < 1 ? 0 : patience_ * memory / (memory + judged), 2 * decisions);
}

bool DropAlarm::add(const TrainingExample& example, double default_reward) {
  constexpr double kCertain = 24;
  unjudged_ += example.count;
  if (!example.age) return false;

  const auto age = static_cast<double>(*example.age);
  const double judged = std::max(unjudged_ - age, 0.0);
  // A late reward that skips decisions, or comes after theirs, shows how far apart the two can be.
  allow_for_disorder(example.count == 0 ? std::abs(unjudged_ - age) : 0, judged);
  unjudged_ -= judged;
  const double surprise = example.reward - example.count * default_reward;
  const double missing = judged * (usual_ - drop_ / 2 - default_reward) - surprise;
  shortfall_ = std::max(shortfall_ + slope_ * missing, 0.0);
  if (shortfall_ <= kCertain + slope_ * usual_ * patience_) return false;
  shortfall_ = 0;
  patience_ *= 2;
  return true;
}

}  // namespace fedbandit::learned
