#include "learner/experts/learned/watch.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::learned {
namespace {

enum Total : std::uint8_t { kCount, kReward, kSquare, kTotals };

bool has_moved(double now, double then) {
  constexpr double kStep = 1.0 / 128;
  return std::abs(now - then) > kStep * then;
}

}  // namespace

Watch::Watch(LocalSection& section, double default_reward)
    : section_(section),
      default_reward_(default_reward),
      totals_(section, "totals", kTotals),
      unlike_(section, "unlike", 1),
      sites_(section),
      state_(section, "state") {}

std::optional<Whose> Watch::count(const TrainingExample& example) {
  const std::span<double> totals = totals_.add();
  totals[kCount] += example.count;
  totals[kReward] += example.reward;
  totals[kSquare] += example.reward * (example.count == 0 ? example.reward + 2 * default_reward_
                                                          : example.reward * example.count);
  State& state = state_.edit();
  if (state.site_differs != 0) unlike_.add()[0] += example.count;
  Whose whose = Whose::everyones;
  if (state.drops.add(example, default_reward_)) {
    // Another node's examples wait for its next merge, and then for ours.
    state.outdated_merges = 2;
  } else if (state.outdated_merges > 0 && totals_.at(kRecent, kCount) > totals_.at(kSite, kCount)) {
    --state.outdated_merges;
    whose = Whose::other_nodes;
  } else {
    return std::nullopt;
  }
  ++state.era;
  forget(section_, whose);
  review(state);
  return whose;
}

std::span<const Outlook> Watch::outlooks() {
  if (state_.get().views == 0 || has_moved(totals_.at(kRecent, kCount), state_.get().count) ||
      has_moved(totals_.at(kRecent, kReward), state_.get().reward)) {
    review(state_.edit());
  }
  return std::span(state_.get().outlooks).first(state_.get().views);
}

void Watch::review(State& state) {
  state.count = totals_.at(kRecent, kCount);
  state.reward = totals_.at(kRecent, kReward);
  state.views = 0;
  // Once most examples are recent, the older ones add little.
  if (state.era == 0 || 2 * state.count < totals_.at(kAll, kCount)) {
    state.outlooks[state.views++] = outlook(kAll, 0);
  }
  if (state.era > 0) state.outlooks[state.views++] = outlook(kRecent, state.era);

  const Outlook own = outlook(kSite, state.era);
  state.site_differs = sites_.differs(state.site_differs != 0) ? 1 : 0;
  if (state.site_differs != 0 || is_muddied(own)) state.outlooks[state.views++] = own;
  state.drops.expect(own);
}

// A node of the majority differs too little from the rest to notice, so it takes the word of those
// that do. The error that they bring stays at the square of their share, while that of a fit of its
// own falls as one over its rewards.
bool Watch::is_muddied(const Outlook& own) const {
  constexpr double kBreakEven = 32;
  const double share =
      (unlike_.at(kRecent, 0) - unlike_.at(kSite, 0)) / std::max(totals_.at(kRecent, kCount), 1.0);
  return share * share * own.reward > kBreakEven;
}

Outlook Watch::outlook(View view, std::uint64_t era) const {
  constexpr double kLeastDispersion = 1e-3;
  constexpr double kHighestMean = 1 - 1e-9;
  Outlook outlook{.view = view, .era = era};
  outlook.count = std::clamp(totals_.at(view, kCount), 0.0, 0x1p53);
  outlook.reward = std::clamp(totals_.at(view, kReward), 0.0, outlook.count);
  // As if half a reward of 1 and half a reward of 0 had come first.
  const double share = 1 / (outlook.count + 1);
  outlook.mean = std::min((outlook.reward + 0.5) * share, kHighestMean);
  outlook.log_odds = std::log(outlook.mean / (1 - outlook.mean));
  const double square = (totals_.at(view, kSquare) + 0.5) * share;
  outlook.dispersion = std::clamp((square / outlook.mean - outlook.mean) / (1 - outlook.mean),
                                  kLeastDispersion, 1.0);
  return outlook;
}

}  // namespace fedbandit::learned
