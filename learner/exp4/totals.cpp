#include "learner/exp4/totals.h"

#include <algorithm>
#include <cstdint>
#include <functional>

namespace fedbandit {
namespace {

enum : std::uint8_t {
  kDecisions,
  kDisagreement,
  kOtherActions,
  kReported,
  kLate,
  kEvents,
  kReward,
  kSize
};

constexpr std::size_t kMostActions = 256;
constexpr std::size_t kLongestId = 256;

std::uint64_t as_count(double sum) {
  return static_cast<std::uint64_t>(std::clamp(sum, 0.0, 0x1p63));
}

}  // namespace

Totals::Totals(const StatisticsScope& scope)
    : totals_(scope.section("totals").sum("totals", kSize)), actions_(scope.section("actions")) {}

void Totals::count_decision(const Action& chosen, double disagreement) {
  const std::span<double> totals = totals_.add();
  totals[kDecisions] += 1;
  totals[kDisagreement] += disagreement;
  Sum* const counter = find_counter(chosen);
  (counter ? counter->add()[0] : totals[kOtherActions]) += 1;
}

void Totals::count_outcome(const Outcome& change, bool reported) {
  const std::span<double> totals = totals_.add();
  totals[kReported] += reported ? 1 : 0;
  totals[kEvents] += change.count;
  totals[kReward] += change.reward;
}

void Totals::count_late() { totals_.add()[kLate] += 1; }

Sum* Totals::find_counter(const Action& action) {
  if (indexed_ != actions_.sums().size()) {
    for (const auto& [id, sum] : actions_.sums()) {
      counters_[hash(id.name)] = actions_.find(id.name, 1);
    }
    indexed_ = actions_.sums().size();
  }
  if (const auto found = counters_.find(action.key); found != counters_.end()) return found->second;
  if (indexed_ >= kMostActions || action.id.size() > kLongestId) return nullptr;
  ++indexed_;
  return counters_[action.key] = &actions_.sum(action.id, 1);
}

std::uint64_t Totals::decisions() const { return as_count(totals_.cluster(kDecisions)); }

std::uint64_t Totals::own_decisions() const { return as_count(totals_.site(kDecisions)); }

void Totals::summarise(ModelSummary& summary) const {
  const auto mean = [&](std::size_t sum, std::size_t count) {
    return totals_.cluster(sum) / std::max(totals_.cluster(count), 1.0);
  };
  summary.decisions = decisions();
  summary.rewards = as_count(totals_.cluster(kReported));
  summary.late_rewards = as_count(totals_.cluster(kLate));
  summary.outcomes = as_count(totals_.cluster(kEvents));
  summary.mean_reward = std::clamp(mean(kReward, kEvents), 0.0, 1.0);
  summary.disagreement = std::max(mean(kDisagreement, kDecisions), 0.0);
  summary.other_actions = as_count(totals_.cluster(kOtherActions));
  for (const auto& [id, sum] : actions_.sums()) {
    if (id.size == 1) summary.actions.push_back({id.name, as_count(sum.cluster(0))});
  }
  std::ranges::stable_sort(summary.actions, std::greater(), &ActionSummary::decisions);
  // Nodes that have not merged yet can each admit actions of their own.
  for (; summary.actions.size() > kMostActions; summary.actions.pop_back()) {
    summary.other_actions += summary.actions.back().decisions;
  }
}

}  // namespace fedbandit
