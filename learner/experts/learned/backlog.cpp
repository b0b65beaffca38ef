#include "learner/experts/learned/backlog.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::learned {
namespace {

constexpr std::size_t kLongestBacklog = 4096;
constexpr std::size_t kStamps = 2048;

struct Stamp {
  std::uint32_t random_bits;
  std::uint32_t queries;
};

}  // namespace

Backlog::Backlog(LocalSection& section, double default_reward)
    : default_reward_(default_reward),
      state_(section, "backlog"),
      actions_(section.cache("backlog-actions")),
      stamps_(section.cache("backlog-stamps")) {
  for (std::uint64_t i = 0; i < state_.get().waiting; ++i) ++waiting_[action_before(i)];
}

void Backlog::note(const TrainingExample& example) {
  State& state = state_.edit();
  Stamp& stamp = stamps_.edit<Stamp>(kStamps)[example.random_bits % kStamps];
  const Stamp now{static_cast<std::uint32_t>(example.random_bits >> 32),
                  static_cast<std::uint32_t>(state.queries)};
  if (example.count > 0) {
    stamp = now;
    const auto action = static_cast<std::uint32_t>(example.query.action(example.action).key);
    actions_.edit<std::uint32_t>(kLongestBacklog)[state.decisions++ % kLongestBacklog] = action;
    if (state.waiting > 0) {
      ++state.waiting;
      ++waiting_[action];
    }
    if (example.reward != default_reward_) note_lag(0, state);
  } else if (example.count == 0 && stamp.random_bits == now.random_bits) {
    note_lag(now.queries - stamp.queries, state);
  }
  const auto lag = static_cast<std::uint64_t>(state.lag);
  wait_for(std::min({lag, state.decisions, std::uint64_t{kLongestBacklog - 1}}), state);
}

void Backlog::note_lag(double lag, State& state) {
  constexpr double kMemory = 256;
  constexpr double kNegligible = 1e-3;
  state.rewards = std::min(state.rewards + 1, kMemory);
  state.lag += (lag - state.lag) / state.rewards;
  if (state.lag < kNegligible) state.lag = 0;
}

void Backlog::wait_for(std::uint64_t decisions, State& state) {
  while (state.waiting < decisions) ++waiting_[action_before(state.waiting++)];
  while (state.waiting > decisions) {
    const auto entry = waiting_.find(action_before(--state.waiting));
    if (--entry->second == 0) waiting_.erase(entry);
  }
}

// The action of the decision that has this many after it.
std::uint32_t Backlog::action_before(std::uint64_t decisions) const {
  return actions_.read<std::uint32_t>()[(state_.get().decisions - 1 - decisions) % kLongestBacklog];
}

TrainingExample Backlog::steady(TrainingExample example) const {
  const bool early = static_cast<double>(state_.get().queries) < 2 * state_.get().lag;
  if (early && example.count == 0) example.count = std::max(example.reward, 0.0);
  return example;
}

float Backlog::correction(std::uint64_t action, double tries, double rewards,
                          const Outlook& outlook) const {
  const auto entry = waiting_.find(static_cast<std::uint32_t>(action));
  if (entry == waiting_.end() || tries < 1) return 0;
  const double waiting = std::min<double>(entry->second, tries);
  // The number waiting is a guess, so both means lean towards everyone's and stay off 0 and 1.
  const double doubt = 1 + waiting / 10;
  const auto odds = [&](double count, double reward) {
    const double mean = std::clamp((reward + doubt * outlook.mean) / (count + doubt),
                                   outlook.mean / 16, 1 - (1 - outlook.mean) / 16);
    return mean / (1 - mean);
  };
  // An action for which nothing has come yet is left to sink, so that the others get their turn.
  const double come = std::abs(rewards - tries * default_reward_);
  const auto trust = static_cast<float>(come / (come + 4 * outlook.dispersion));
  return trust *
         std::log(static_cast<float>(odds(tries - waiting, rewards - waiting * default_reward_) /
                                     odds(tries, rewards)));
}

}  // namespace fedbandit::learned
