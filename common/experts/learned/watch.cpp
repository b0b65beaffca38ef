#include "common/experts/learned/watch.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::learned {
namespace {

enum Total : std::uint8_t { kCount, kReward, kSquare, kTotals };

// The sketch sums the terms times the reward, folded into buckets. These follow the buckets.
constexpr std::size_t kBuckets = 64;
enum Tail : std::uint8_t { kSketched = kBuckets, kEarned, kEnergy, kSketchSize };

}  // namespace

Watch::Watch(LocalSection& section, double default_reward)
    : section_(section),
      default_reward_(default_reward),
      totals_(section, "totals", kTotals),
      sketch_(section, "sketch", kSketchSize),
      state_(section, "state") {}

bool Watch::count(const Lesson& lesson) {
  const std::span<double> totals = totals_.add();
  totals[kCount] += lesson.count;
  totals[kReward] += lesson.reward;
  totals[kSquare] += lesson.reward * (lesson.count == 0 ? lesson.reward + 2 * default_reward_
                                                        : lesson.reward * lesson.count);

  State& state = state_.edit();
  if (!rewards_dropped(lesson, state)) return false;
  state = {.era = state.era + 1, .patience = 2 * state.patience};
  forget(section_);
  return true;
}

// Page's CUSUM test for a fall of the mean reward by a fifth, or by half a standard deviation.
bool Watch::rewards_dropped(const Lesson& lesson, State& state) const {
  constexpr double kEvidence = 24;
  constexpr double kPatienceFade = 1e-4;
  // A burst of decisions looks like a drop until its rewards come.
  state.silence += lesson.count;
  state.patience *= 1 - kPatienceFade;
  if (lesson.count == 0 && lesson.reward > 0) {
    state.patience = std::max(state.patience, 2 * std::exchange(state.silence, 0));
  } else if (lesson.reward > 0) {
    state.silence = 0;
  }

  const Outlook own = outlook(kSite);
  const double spread =
      std::max(std::sqrt(own.dispersion * own.mean * (1 - own.mean)), own.mean / 4);
  const double usual = own.mean - 2 * spread / std::sqrt(own.count + 1);
  if (usual <= 0) return false;
  const double drop = std::min(usual / 5, spread / 2);
  const double slope = drop / (spread * spread);
  const double step = slope * (lesson.count * (usual - drop / 2) - lesson.reward);
  state.shortfall = std::max(state.shortfall + step, 0.0);
  return state.shortfall > kEvidence + slope * usual * state.patience;
}

void Watch::compare_sites(const Lesson& lesson, std::span<const Term> terms) {
  constexpr double kGrowth = 1.05;
  const std::span<double> sketch = sketch_.add();
  sketch[kSketched] += lesson.count;
  if (lesson.reward != 0) {
    double energy = 0;
    for (const Term& term : terms) {
      const double sign = 1 - 2 * static_cast<double>(term.key / kBuckets % 2);
      sketch[term.key % kBuckets] += sign * lesson.reward * term.value;
      energy += term.value * term.value;
    }
    sketch[kEarned] += lesson.reward;
    sketch[kEnergy] += lesson.reward * lesson.reward * energy;
  }

  const double own = sketch_.at(kSite, kSketched);
  if (own < state_.get().next_comparison) return;
  State& state = state_.edit();
  state.next_comparison = own * kGrowth + 8;
  state.site_differs = site_differs(state.site_differs != 0) ? 1 : 0;
}

// Whether this node's mean sketch differs from the others', both beyond chance and enough to
// matter.
bool Watch::site_differs(bool did_before) const {
  constexpr double kBeyondChance = 6;
  constexpr double kMatters = 0.03;
  const double own = sketch_.at(kSite, kSketched);
  const double all = sketch_.at(kRecent, kSketched);
  if (own < 16 || all - own < 16) return false;
  const auto mine = [&](std::size_t i) { return sketch_.at(kSite, i) / own; };
  const auto theirs = [&](std::size_t i) {
    return (sketch_.at(kRecent, i) - sketch_.at(kSite, i)) / (all - own);
  };

  // A node that joined late earns more than the others did on average, and is no different for it.
  const double lag = mine(kEarned) > theirs(kEarned) ? theirs(kEarned) / mine(kEarned) : 1;
  double gap = 0;
  double size = 0;
  for (std::size_t i = 0; i < kBuckets; ++i) {
    gap += std::pow(lag * mine(i) - theirs(i), 2);
    size += std::pow(theirs(i), 2);
  }
  const double chance = std::max(mine(kEnergy), theirs(kEnergy)) * (1 / own + 1 / (all - own));
  return gap > (did_before ? 0.25 : 1) * std::max(kBeyondChance * chance, kMatters * size);
}

bool Watch::is_in_use(View view) const {
  const State state = state_.get();
  if (view == kSite) return state.site_differs != 0;
  if (view == kRecent) return state.era > 0;
  // Once most lessons are recent, the older ones add little.
  return state.era == 0 || 2 * totals_.at(kRecent, kCount) < totals_.at(kAll, kCount);
}

View Watch::leading() const {
  if (is_in_use(kSite)) return kSite;
  return is_in_use(kRecent) ? kRecent : kAll;
}

Outlook Watch::outlook(View view) const {
  constexpr double kLeastDispersion = 1e-3;
  Outlook outlook{.view = view, .era = view == kAll ? 0 : state_.get().era};
  outlook.count = std::max(totals_.at(view, kCount), 0.0);
  outlook.reward = std::clamp(totals_.at(view, kReward), 0.0, outlook.count);
  // As if half a reward of 1 and half a reward of 0 had come first.
  const double share = 1 / (outlook.count + 1);
  outlook.mean = std::min((outlook.reward + 0.5) * share, 1 - 1e-9);
  const double square = (totals_.at(view, kSquare) + 0.5) * share;
  outlook.dispersion = std::clamp((square / outlook.mean - outlook.mean) / (1 - outlook.mean),
                                  kLeastDispersion, 1.0);
  return outlook;
}

}  // namespace fedbandit::learned
