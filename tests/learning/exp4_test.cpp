#include <algorithm>
#include <array>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/learning/rig.h"

namespace fedbandit::testing {
namespace {

constexpr std::size_t kExperts = 5;
constexpr std::array kActions{"a", "b", "c"};

using Table = std::vector<std::vector<double>>;  // Advice by expert, then by action.

// Eighths, which a float holds exactly.
Table random_advice(std::mt19937_64& random) {
  Table advice(kExperts, std::vector<double>(kActions.size()));
  for (std::vector<double>& shares : advice) {
    for (int eighth = 0; eighth < 8; ++eighth) shares[random() % kActions.size()] += 0.125;
  }
  return advice;
}

Request request_for(const Table& advice) {
  Request request = advised({});
  for (std::size_t expert = 0; expert < advice.size(); ++expert) {
    Suggestion& suggestion = request.advice.emplace_back(Suggestion{std::to_string(expert)});
    for (std::size_t action = 0; action < kActions.size(); ++action) {
      suggestion.shares.push_back({kActions[action], advice[expert][action]});
    }
  }
  return request;
}

// EXP4 as the textbook has it, in losses.
struct Reference {
  [[nodiscard]] std::vector<double> weights() const {
    const double spread = rounds == 0 ? 1 : disagreement / rounds;
    const double rate = eta.value_or(std::sqrt(2 * std::log(kExperts) / (spread * (rounds + 1))));
    std::vector<double> weights(kExperts);
    for (std::size_t i = 0; i < kExperts; ++i) weights[i] = std::exp(-rate * losses[i]);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
    return weights;
  }

  [[nodiscard]] double probability(const Table& advice, std::size_t action) const {
    const std::vector<double> mixture = weights();
    double total = 0;
    for (std::size_t i = 0; i < kExperts; ++i) total += mixture[i] * advice[i][action];
    return total;
  }

  void learn(const Table& advice, std::size_t action, double probability, double loss) {
    for (std::size_t i = 0; i < kExperts; ++i) losses[i] += advice[i][action] * loss / probability;
    for (std::size_t a = 0; a < kActions.size(); ++a) {
      double peak = 0;
      for (const std::vector<double>& shares : advice) peak = std::max(peak, shares[a]);
      disagreement += peak;
    }
    ++rounds;
  }

  std::optional<double> eta;
  std::vector<double> losses = std::vector<double>(kExperts);
  double disagreement = 0;
  double rounds = 0;
};

TEST_CASE("exp4 follows the textbook step for step, with rewards late and out of order") {
  const bool fixed_eta = GENERATE(true, false);
  const auto seed = GENERATE(range(0U, 3U));
  CAPTURE(fixed_eta, seed);
  Rig rig(define(std::string("algorithm = 'exp4'\ndefault_reward = 'skip'\n") +
                 (fixed_eta ? "eta = 0.05" : "")));
  Reference reference{.eta = fixed_eta ? std::optional(0.05) : std::nullopt};
  struct Pending {
    Answer answer;
    Table advice;
    std::size_t action;
    double probability;
  };
  std::vector<Pending> pending;
  std::mt19937_64 random(seed);
  for (int step = 0; step < 500; ++step) {
    const Table advice = random_advice(random);
    Answer answer = rig.ask(request_for(advice));
    rig.count(answer);
    const auto action = static_cast<std::size_t>(answer.action()[0] - 'a');
    const double probability = reference.probability(advice, action);
    REQUIRE(answer.decision.probability == Catch::Approx(probability).epsilon(1e-9));
    pending.push_back({std::move(answer), advice, action, probability});

    while (pending.size() > random() % 40) {
      std::swap(pending[random() % pending.size()], pending.back());
      const Pending& late = pending.back();
      const double reward = unit_interval(random()) * (late.action == 0 ? 1 : 0.5);
      rig.settle(late.answer, {.reward = reward});
      reference.learn(late.advice, late.action, late.probability, 1 - reward);
      pending.pop_back();
    }
  }
  CHECK_THAT(rig.weights(), Catch::Matchers::Approx(reference.weights()).epsilon(1e-9));
}

TEST_CASE("exp4's estimate of each expert's loss is unbiased") {
  std::mt19937_64 random(GENERATE(range(0U, 10U)));
  const Table advice = random_advice(random);
  const std::vector<double> rewards{0.9, 0.2, 0.5};
  std::vector<double> expected_lead(kExperts);  // Over the first expert.
  for (std::size_t action = 0; action < kActions.size(); ++action) {
    Rig rig(define("algorithm = 'exp4'\neta = 1"));
    Answer answer = rig.ask(request_for(advice));
    const double probability = answer.probability_of(kActions[action]);
    rig.model().review(answer.query, answer.query.find_action(hash(kActions[action])).value(),
                       probability, 0, answer.decision);
    rig.model().count_settled(answer.query, answer.decision, {.reward = rewards[action]});
    const std::vector<double> weights = rig.weights();
    for (std::size_t i = 0; i < kExperts; ++i) {
      expected_lead[i] += probability * std::log(weights[i] / weights[0]);
    }
  }
  const auto earns = [&](std::size_t i) {
    return std::inner_product(rewards.begin(), rewards.end(), advice[i].begin(), 0.0);
  };
  for (std::size_t i = 0; i < kExperts; ++i) {
    CHECK(expected_lead[i] == Catch::Approx(earns(i) - earns(0)).margin(1e-9));
  }
}

TEST_CASE("with full feedback exp4 is exponentiated gradient") {
  Rig rig(define("algorithm = 'exp4'\neta = 0.1\nfull_feedback = true"));
  Reference reference{.eta = 0.1};
  std::mt19937_64 random(1);
  for (int step = 0; step < 200; ++step) {
    const Table advice = random_advice(random);
    Feedback feedback{.kind = Feedback::Kind::every_reward};
    for (std::size_t action = 0; action < kActions.size(); ++action) {
      const double reward = unit_interval(random());
      feedback.rewards.push_back({kActions[action], reward});
      reference.learn(advice, action, 1, 1 - reward);
    }
    const Answer answer = rig.ask(request_for(advice));
    rig.count(answer);
    rig.settle(answer, feedback);
  }
  CHECK_THAT(rig.weights(), Catch::Matchers::Approx(reference.weights()).epsilon(1e-9));
}

TEST_CASE("actions are drawn as often as the reported probability says") {
  Rig rig(define());
  for (int i = 0; i < 30; ++i) rig.play(advised({{"x", "a"}, {"y", "b"}}), "a");
  const Answer first = rig.ask(advised({{"x", "a"}, {"y", "b"}}));
  constexpr std::uint64_t kDraws = 1 << 14;
  std::vector<double> drawn(3);
  std::vector<double> reported(3);
  Decision decision;
  for (std::uint64_t i = 0; i < kDraws; ++i) {
    rig.decide(first.query, i << 50, decision);
    drawn[decision.action] += 1.0 / kDraws;
    reported[decision.action] = decision.probability;
  }
  CHECK_THAT(drawn, Catch::Matchers::Approx(reported).margin(1.0 / kDraws));

  rig.decide(first.query, GENERATE(std::uint64_t{0}, ~std::uint64_t{0}), decision);
  CHECK(first.query.action(decision.action).id != "c");
}

void check_finite(Rig& rig) {
  CHECK_NOTHROW(check(cluster_view(rig.statistics())));
  const std::vector<double> weights = rig.weights();
  CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Catch::Approx(1));
  for (const ExpertSummary& expert : rig.model().summary().experts) {
    CHECK(std::isfinite(expert.estimate.effective_samples));
    CHECK(expert.estimate.reward.low <= expert.estimate.reward.high);
  }
}

TEST_CASE("ten million wins for one expert leave every number finite") {
  Rig rig(define("algorithm = 'exp4'\neta = 0.5"));
  Answer answer = rig.ask(advised({{"winner", "a"}, {"loser", "b"}}));
  const ActionIndex good = answer.query.find_action(hash("a")).value();
  Feedback feedback;
  for (std::uint64_t i = 0; i < 10'000'000; ++i) {
    rig.decide(answer.query, random_at(1, i), answer.decision);
    feedback.reward = answer.decision.action == good ? 1 : 0;
    rig.model().count_settled(answer.query, answer.decision, feedback);
  }
  check_finite(rig);
  CHECK(rig.expert("winner").weight == Catch::Approx(1));
}

TEST_CASE("a huge rate and a vanishing probability leave every number finite") {
  Rig rig(define(GENERATE("algorithm = 'exp4'\neta = 1e6", "algorithm = 'exp4'", "")));
  for (int i = 0; i < 200; ++i) {
    Answer answer = rig.ask(advised({{"x", "a"}, {"y", "b"}, {"z", "c"}}));
    REQUIRE(answer.decision.probability > 0);
    REQUIRE(answer.decision.probability <= 1);
    rig.model().review(answer.query, i % 3, 5e-324, 0, answer.decision);
    rig.model().count_settled(answer.query, answer.decision, {.reward = i % 5 / 4.0});
  }
  check_finite(rig);
}

TEST_CASE("the weights of those that advise stay exact when a dominant expert abstains") {
  Rig rig(define("algorithm = 'exp4'\neta = 1\nfull_feedback = true"));
  const auto round = [&](double reward_of_b) {
    const Answer answer = rig.ask(advised({{"star", "a"}, {"x", "b"}, {"y", "c"}}));
    rig.model().count_settled(
        answer.query, answer.decision,
        {.kind = Feedback::Kind::every_reward, .rewards = {{"a", 1}, {"b", reward_of_b}}});
  };
  for (int i = 0; i < 1'000; ++i) round(0);
  round(1);
  CHECK(rig.ask(advised({{"x", "b"}, {"y", "c"}})).probability_of("b") ==
        Catch::Approx(1 / (1 + std::exp(-1))));
  CHECK(rig.ask(advised({})).decision.probability == Catch::Approx(1.0 / 3));
}

}  // namespace
}  // namespace fedbandit::testing
