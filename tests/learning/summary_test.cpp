#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "common/base/error.h"
#include "learner/exp4/record.h"
#include "learner/exp4/snips.h"
#include "tests/learning/rig.h"
#include "tests/learning/streams.h"

namespace fedbandit::testing {
namespace {

bool covers(const Interval& interval, double truth) {
  return interval.low <= truth && truth <= interval.high;
}

// Action "a" pays `scale` with probability 0.6, and the others with 0.3.
void play_odds(Rig& rig, const Request& request, std::uint64_t events, double scale = 1) {
  Answer answer = rig.ask(request);
  for (std::uint64_t i = 0; i < events; ++i) {
    rig.decide(answer.query, random_at(1, i), answer.decision);
    const bool pays = unit_interval(random_at(2, i)) < (answer.action() == "a" ? 0.6 : 0.3);
    rig.model().count_settled(answer.query, answer.decision, {.reward = pays ? scale : 0});
  }
}

TEST_CASE("intervals cover the truth, for rare clicks and rarely tried advice too") {
  const auto [rate, chance, events] = GENERATE(table<double, double, int>(
      {{0.5, 0.3, 300}, {0.01, 0.5, 400}, {0.01, 0.2, 5'000}, {0.01, 0.02, 5'000}}));
  CAPTURE(rate, chance, events);
  constexpr int kRuns = 500;
  int covered = 0;
  std::uint64_t draws = 0;
  for (int run = 0; run < kRuns; ++run) {
    WeightedRewards sums;
    for (int i = 0; i < events; ++i) {
      // The logging policy backs the expert more often where the expert earns less.
      const double probability = chance * (i % 2 == 0 ? 0.4 : 1.6);
      if (unit_interval(random_at(1, ++draws)) >= probability) continue;
      const double w = 1 / probability;
      const double r = unit_interval(random_at(2, draws)) < rate * (i % 2 == 0 ? 1.5 : 0.5);
      sums = {sums.w + w, sums.wr + w * r, sums.ww + w * w, sums.wwr + w * w * r,
              sums.wwrr + w * w * r};
    }
    covered += covers(estimate_reward(sums, events).reward, rate);
  }
  CAPTURE(covered);
  CHECK(covered >= 0.93 * kRuns);
}

TEST_CASE("the summary gives estimates, lifts and counts in the caller's units") {
  Rig rig(define("baseline = 'old'\nreward_range = [-10, 10]"));
  play_odds(rig, advised({{"new", "a"}, {"old", "b"}}), 20'000, 10);
  const ModelSummary summary = rig.model().summary();
  CHECK(summary.mean_reward == Catch::Approx(6).margin(0.2));
  CHECK(summary.disagreement == Catch::Approx(2));
  CHECK(summary.regret_bound == Catch::Approx(std::sqrt(2 * 20'000 * 2 * std::log(2))));

  const ExpertSummary better = rig.expert("new");
  CHECK(better.estimate.reliability == Reliability::sound);
  CHECK(better.estimate.reward.value == Catch::Approx(6).margin(0.15));
  CHECK(better.estimate.reward.high - better.estimate.reward.low < 0.2);
  CHECK(covers(rig.expert("old").estimate.reward, 3));
  CHECK(covers(better.lift.value(), 3));
  CHECK(covers(summary.lift.value().reward, summary.mean_reward - 3));
  CHECK(summary.lift->reward.low > 0);

  REQUIRE(summary.actions.size() == 2);
  CHECK(summary.actions[0].id == "a");
  CHECK(summary.actions[0].decisions + summary.actions[1].decisions == 20'000);
}

TEST_CASE("a short summary keeps the heaviest experts and the baseline") {
  Rig rig(define("baseline = 'old'"));
  play_odds(rig, advised({{"new", "a"}, {"old", "b"}, {"other", "c"}}), 2'000);
  rig.model().count_late();
  const ModelSummary summary = rig.model().summary(1);
  CHECK(summary.expert_count == 3);
  CHECK(summary.late_rewards == 1);
  REQUIRE(summary.experts.size() == 2);
  CHECK(summary.experts[0].name == "new");
  CHECK(summary.experts[1].name == "old");
}

TEST_CASE("a few decisions are said to be too few") {
  Rig rig(define());
  play_odds(rig, advised({{"x", "a"}, {"y", "b"}}), 20);
  CHECK(rig.expert("x").estimate.reliability == Reliability::too_few);
}

TEST_CASE("the count of decisions for each action keeps a bounded number of names") {
  Rig rig(define());
  for (int i = 0; i < 1'000; ++i) {
    Request request;
    request.actions.emplace_back().set_id(std::to_string(i));
    rig.play(std::move(request), "");
  }
  const ModelSummary summary = rig.model().summary();
  CHECK(summary.actions.size() == 256);
  CHECK(summary.other_actions == 1'000 - 256);
}

TEST_CASE("shadow mode answers as the baseline does and learns what it can") {
  Rig rig(define(std::string("mode = 'shadow'\nbaseline = 'old'\n") +
                 GENERATE("", "algorithm = 'exp4'")));
  Request request = advised({{"new", "a"}, {"untried", "c"}});
  request.advice.push_back({"old", {{"a", 1}, {"b", 3}}});
  play_odds(rig, request, 5'000);
  for (int i = 0; i < 20; ++i) {
    const Answer answer = rig.ask(request);
    REQUIRE(answer.action() != "c");
    REQUIRE(answer.decision.probability == (answer.action() == "a" ? 0.25 : 0.75));
  }
  CHECK(rig.expert("new").weight > 0.9);
  CHECK(rig.expert("new").lift.value().low > 0);
  const Estimate untried = rig.expert("untried").estimate;
  CHECK(untried.reliability == Reliability::unsupported);
  CHECK(untried.reward.high - untried.reward.low == 1);
}

TEST_CASE("shadow mode never answers in place of a baseline that abstains") {
  Rig rig(define("mode = 'shadow'\nbaseline = 'old'"));
  const Request request = advised({{"new", "a"}});
  CHECK_THROWS_WITH(rig.ask(request), Catch::Matchers::ContainsSubstring("baseline \"old\""));
}

TEST_CASE("advice that was tried on only some requests is said to be so") {
  Rig rig(define("mode = 'shadow'\nbaseline = 'old'"));
  for (int i = 0; i < 1'000; ++i)
    rig.play(advised({{"old", "a"}, {"new", i % 2 ? "a" : "b"}}), "b");
  const Estimate estimate = rig.expert("new").estimate;
  CHECK(estimate.reliability == Reliability::unsupported);
  CHECK(covers(estimate.reward, 0.5));
}

TEST_CASE("a frozen model serves what it had learnt and only keeps count") {
  const Request request = advised({{"x", "a"}, {"y", "b"}});
  Rig rig(define());
  play_odds(rig, request, 300);
  const std::vector<double> weights = rig.weights();
  const double probability = rig.ask(request).probability_of("a");
  rig.restart(define("mode = 'frozen'"));
  for (int i = 0; i < 1'000; ++i) rig.play(request, "b");
  CHECK(rig.weights() == weights);
  CHECK(rig.ask(request).probability_of("a") == probability);
  CHECK(rig.model().summary().rewards == 1'300);
}

TEST_CASE("a model learns from another policy's log") {
  Rig rig(define());
  Answer answer = rig.ask(advised({{"x", "a"}, {"y", "b"}}));
  for (std::uint64_t i = 0; i < 600; ++i) {
    const auto action = static_cast<ActionIndex>(random_at(4, i) % 3);
    const auto advice = rig.model().review(answer.query, action, 1.0 / 3, i, answer.decision);
    REQUIRE(advice[0].name(0) == "x");
    REQUIRE(share_of(*advice[0].group, 0, action) == (answer.action() == "a" ? 1 : 0));
    rig.model().count_settled(answer.query, answer.decision,
                              {.reward = answer.action() == "b" ? 1.0 : 0});
  }
  CHECK(answer.probability_of("b") > 0.9);
  CHECK_THROWS_AS(rig.model().review(answer.query, 0, 0, 0, answer.decision), Error);
}

TEST_CASE("a large bank has estimates, which most merges need not carry") {
  const Stream stream(300, 3, 1);
  Rig rig(stream.model());
  Request request;
  std::vector<double> context(Stream::kContexts);
  context[0] = 1;
  request.context.add_numbers("x", context);
  int merges_with_estimates = 0;
  for (int i = 1; i <= 3'000; ++i) {
    rig.play(request, "0");
    if (i < 2'000 || i % 10 != 0) continue;
    for (const auto& [name, section] : seal(rig.statistics())) {
      merges_with_estimates += name.ends_with("evidence");
    }
  }
  CHECK(merges_with_estimates < 10);
  const ModelSummary summary = rig.model().summary();
  for (std::size_t expert = 0; expert < stream.experts; ++expert) {
    REQUIRE(summary.experts[expert].estimate.reward.value ==
            Catch::Approx(stream.picks[expert] == 0));
  }
}

}  // namespace
}  // namespace fedbandit::testing
