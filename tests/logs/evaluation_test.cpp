#include "cli/evaluate/evaluation.h"

#include <algorithm>
#include <array>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace fedbandit {
namespace {

constexpr std::size_t kArms = 4;
using Arms = std::array<double, kArms>;

// Two contexts, in each of which the logger neglects the best action.
constexpr std::array<Arms, 2> kLogger{{{0.70, 0.20, 0.06, 0.04}, {0.05, 0.15, 0.30, 0.50}}};
constexpr std::array<Arms, 2> kTarget{{{0.1, 0.1, 0.1, 0.7}, {0.6, 0.2, 0.2, 0.0}}};
constexpr std::array<Arms, 2> kAppeal{{{0.6, 1.0, 1.2, 2.0}, {1.8, 1.0, 0.7, 0.9}}};

struct World {
  double click_rate;
  RewardRange range;
  int events;

  [[nodiscard]] double truth(const std::array<Arms, 2>& policy) const {
    double clicks = 0;
    for (std::size_t i = 0; i < 2 * kArms; ++i) {
      clicks += policy[i % 2][i / 2] * kAppeal[i % 2][i / 2] * click_rate / 2;
    }
    return range.least + clicks * (range.most - range.least);
  }

  [[nodiscard]] std::vector<PolicyResult> evaluate(std::uint64_t seed) const {
    LoggedEvent event;
    for (const char* id : {"a", "b", "c", "d"}) event.request.actions.emplace_back().set_id(id);
    Query query;
    query.resolve(event.request, {}, {});
    std::array<Decision, 2> decisions;
    for (const int i : {0, 1})
      decisions[i].probabilities.assign(kTarget[i].begin(), kTarget[i].end());

    Evaluation evaluation(range, true, 1);
    for (std::uint64_t draw = 0; draw < 3ULL * events; draw += 3) {
      const std::size_t context = random_at(seed, draw) % 2;
      const double* const chances = kLogger[context].data();
      Decision& decision = decisions[context];
      decision.action = 0;
      double point = unit_interval(random_at(seed, draw + 1));
      while (decision.action + 1U < kArms && (point -= chances[decision.action]) >= 0) {
        ++decision.action;
      }
      decision.probability = chances[decision.action];
      const bool clicked =
          unit_interval(random_at(seed, draw + 2)) < click_rate * kAppeal[context][decision.action];
      evaluation.add({event, clicked ? range.most : range.least, query, decision, {}});
    }
    return evaluation.results();
  }
};

TEST_CASE("95% intervals cover the truth in at least 93% of 500 logs", "[evaluate]") {
  const World world = GENERATE(World{0.3, {0, 1}, 2'000}, World{0.3, {-1, 1}, 2'000},
                               World{0.01, {0, 1}, 2'000}, World{0.01, {0, 1}, 10'000});
  constexpr Arms kEven{0.25, 0.25, 0.25, 0.25};
  const std::array truths{world.truth(kLogger), world.truth({kEven, kEven}), world.truth(kTarget)};
  constexpr int kRuns = 500;
  std::array<int, 9> covered{};
  std::array<double, 9> width{};
  for (int run = 0; run < kRuns; ++run) {
    const std::vector<PolicyResult> results = world.evaluate(random_at(1, run));
    for (std::size_t i = 0; i < covered.size(); ++i) {
      const OffPolicyEstimates& all = results[i / 3].estimates;
      const Interval interval = std::array{all.ips, all.snips, all.doubly_robust}[i % 3];
      covered[i] += interval.low <= truths[i / 3] && truths[i / 3] <= interval.high ? 1 : 0;
      width[i] += (interval.high - interval.low) / kRuns;
    }
  }
  CAPTURE(world.click_rate, world.range.least, world.events, covered, width);
  CHECK(std::ranges::min(covered) >= kRuns * 93 / 100);
  // Covering by being vague would be no use.
  CHECK(std::ranges::max(width) < (world.click_rate > 0.1 ? 0.4 : 0.08));
}

TEST_CASE("each estimate is its textbook formula", "[evaluate]") {
  OffPolicyEstimator estimator;
  estimator.add({.weight = 2, .reward = 3, .expected = 1, .expected_of_policy = 2});
  estimator.add({.weight = 0.5, .reward = -1, .expected = 1, .expected_of_policy = 0});
  const OffPolicyEstimates estimates = estimator.estimates({-1, 4});

  CHECK(estimates.ips.value == Catch::Approx((6 - 0.5) / 2));
  CHECK(estimates.snips.value == Catch::Approx((6 - 0.5) / 2.5));
  CHECK(estimates.doubly_robust.value == Catch::Approx((2 + 4 + 0 - 1) / 2.0));
  CHECK(estimates.effective_samples == Catch::Approx(2.5 * 2.5 / 4.25));
  CHECK(estimates.reliability == Reliability::too_few);
}

TEST_CASE("choices that the logger never took could have earned anything", "[evaluate]") {
  OffPolicyEstimator estimator;
  // Half of the policy's advice is tried, and earns nothing.
  for (int i = 0; i < 1000; ++i) estimator.add({0.5, 0, 0, 0});
  const OffPolicyEstimates estimates = estimator.estimates({});

  CHECK(estimates.reliability == Reliability::unsupported);
  for (const Interval& interval : {estimates.ips, estimates.snips, estimates.doubly_robust}) {
    CHECK(interval.low == 0);
    CHECK(interval.high >= 0.5);
  }
}

}  // namespace
}  // namespace fedbandit
