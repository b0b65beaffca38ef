#include "learner/kernels/bank.h"

#include <hwy/targets.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "learner/kernels/threads.h"

namespace fedbandit {
namespace {

enum class Numbers : std::uint8_t { ordinary, near_ties, exact_ties, mixed_units, extreme };

struct Problem {
  Problem(unsigned seed, Numbers numbers, std::size_t members) {
    std::mt19937_64 random(seed);
    const auto draw = [&] {
      const double value = std::normal_distribution()(random);
      return numbers == Numbers::exact_ties ? std::round(value) : value;
    };
    weights = {members, 1 + random() % 12, 1 + random() % 40};
    std::vector<double> units(weights.features, numbers == Numbers::extreme ? 1e30 : 1);
    if (numbers == Numbers::mixed_units)
      std::ranges::generate(units, [&] { return std::exp(8 * draw()); });

    const std::size_t length = weights.features;
    for (std::size_t i = 0; i < members * weights.actions * length; ++i) {
      const bool echoes = numbers == Numbers::near_ties && i / length % weights.actions > 1;
      weights.values.push_back(static_cast<float>(
          echoes ? weights.values[i - length] + 3e-5 * draw() : draw() * units[i % length]));
    }
    for (std::size_t job = 0; job < 5 + seed % 3; ++job) {
      const double size = numbers == Numbers::extreme ? (job % 2 == 0 ? 1e307 : 1e-300) : 0;
      std::vector<double>& context = contexts.emplace_back();
      for (const double unit : units) context.push_back(size == 0 ? draw() / unit : draw() * size);
      std::vector<std::int32_t>& action_set = labels.emplace_back(weights.actions);
      std::ranges::iota(action_set, job == 1 ? 65'000 : 0);
      std::fill_n(action_set.begin(), job == 0 ? 0 : random() % action_set.size(), kNotOffered);
      std::ranges::shuffle(action_set, random);
    }
  }

  // The reference: the scores of the actions on offer.
  [[nodiscard]] std::vector<long double> scores(std::size_t job, std::size_t member) const {
    std::vector<long double> result;
    for (std::size_t action = 0; action < weights.actions; ++action) {
      if (labels[job][action] == kNotOffered) continue;
      result.push_back(std::inner_product(contexts[job].begin(), contexts[job].end(),
                                          weights.row(member, action), 0.0L, std::plus(),
                                          std::multiplies<long double>()));
    }
    return result;
  }

  template <class Result, class Bank>
  std::vector<std::vector<Result>> run(Bank bank, std::size_t results) const {
    std::vector answers(contexts.size(), std::vector<Result>(results));
    std::vector<BankJob<Result>> jobs;
    jobs.reserve(contexts.size());
    for (std::size_t job = 0; job < contexts.size(); ++job) {
      jobs.push_back({contexts[job], labels[job], answers[job].data()});
    }
    bank.run(jobs);
    return answers;
  }

  BankWeights weights;
  std::vector<std::vector<double>> contexts;
  std::vector<std::vector<std::int32_t>> labels;
};

template <class Check>
void for_each_target(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

Problem any_problem(unsigned seed) {
  return {seed, static_cast<Numbers>(seed % 5), 1 + seed * 7 % 150};
}

TEST_CASE("picks are exact on every instruction set") {
  const unsigned seed = GENERATE(range(0U, 100U));
  CAPTURE(seed);
  const Problem problem = any_problem(seed);
  const std::size_t members = problem.weights.members;
  std::vector<std::vector<std::uint16_t>> expected(problem.contexts.size());
  for (std::size_t job = 0; job < expected.size(); ++job) {
    std::vector<std::int32_t> offered = problem.labels[job];
    std::erase(offered, kNotOffered);
    for (std::size_t member = 0; member < members; ++member) {
      const std::vector<long double> scores = problem.scores(job, member);
      expected[job].push_back(offered[std::ranges::max_element(scores) - scores.begin()]);
    }
  }
  for_each_target([&] {
    REQUIRE(problem.run<std::uint16_t>(ArgmaxBank(problem.weights), members) == expected);
  });
}

TEST_CASE("shares are a softmax on every instruction set") {
  const unsigned seed = GENERATE(range(0U, 40U));
  CAPTURE(seed);
  const Problem problem = any_problem(seed);
  const std::size_t members = problem.weights.members;
  const double temperature = 0.5 + seed % 3;
  for_each_target([&] {
    const auto shares = problem.run<float>(SoftmaxBank(problem.weights, temperature),
                                           members * problem.weights.actions);
    std::size_t wrong = 0;
    for (std::size_t job = 0; job < shares.size(); ++job) {
      for (std::size_t member = 0; member < members; ++member) {
        std::vector<long double> odds = problem.scores(job, member);
        const long double peak = std::ranges::max(odds);
        for (long double& value : odds) value = std::exp((value - peak) / temperature);
        const long double total = std::accumulate(odds.begin(), odds.end(), 0.0L);
        // A float sum of 40 terms near 1 is good to a few millionths, and so is a share.
        for (std::size_t k = 0; k < odds.size(); ++k) {
          wrong += !(std::abs(shares[job][k * members + member] - odds[k] / total) < 1e-5);
        }
      }
    }
    REQUIRE(wrong == 0);
  });
}

TEST_CASE("the number of threads changes no result") {
  const Problem problem(3, Numbers::ordinary, 20'000);
  const auto run_on = [&](std::size_t threads) {
    set_thread_count(threads);
    return std::pair(
        problem.run<std::uint16_t>(ArgmaxBank(problem.weights), 20'000),
        problem.run<float>(SoftmaxBank(problem.weights, 1), 20'000 * problem.weights.actions));
  };
  const bool same = run_on(1) == run_on(3);
  set_thread_count(0);
  CHECK(same);
  CHECK(thread_count() >= 1);
}

}  // namespace
}  // namespace fedbandit
