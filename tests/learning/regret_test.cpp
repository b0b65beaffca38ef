// `test_learning "[regret]" -s` prints the measured figures.

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "tests/learning/streams.h"

namespace fedbandit::testing {
namespace {

using Maker = Stream (*)(std::uint64_t);

Deployment plain_exp4() { return {.settings = "algorithm = 'exp4'"}; }

TEST_CASE("exp4's regret stays under its bound", "[regret]") {
  const auto [name, make] = GENERATE(table<std::string, Maker>({
      {"ordinary losses", ordinary_losses},
      {"silence, then rewards", silence_then_rewards},
      {"alternating leaders", alternating_leaders},
  }));
  CAPTURE(name);
  const Result result = mean_result(make, 3, plain_exp4());
  CHECK(result.regret < result.bound);
}

TEST_CASE("exp4's bound holds where S is 1, the number of actions and that of experts",
          "[regret]") {
  const auto [experts, actions, disagreement] =
      GENERATE(table<std::size_t, std::size_t, std::size_t>({{8, 4, 1}, {32, 4, 4}, {4, 16, 4}}));
  CAPTURE(experts, actions);
  double regret = 0;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Stream stream(experts, actions, seed);
    stream.events = 20'000;
    for (std::size_t i = 0; i < stream.picks.size(); ++i) {
      const std::size_t expert = i % experts;
      stream.picks[i] = expert < disagreement
                            ? (i / experts + expert) % actions
                            : (i / experts + stream.picks[i] % disagreement) % actions;
    }
    stream.regimes = {stream.favouring(0, 0.6, 0.4)};
    const Result result = serve(stream, plain_exp4());
    REQUIRE(result.disagreement == Catch::Approx(disagreement));
    regret += result.regret / result.bound / 4;
  }
  CHECK(regret < 1);
}

TEST_CASE("exp4-centred stays under the same bound", "[regret]") {
  const auto [name, make] = GENERATE(table<std::string, Maker>({
      {"ordinary losses", ordinary_losses},
      {"rare clicks", rare_clicks},
      {"tiny rewards", tiny_rewards},
      {"silence, then rewards", silence_then_rewards},
      {"alternating leaders", alternating_leaders},
  }));
  CAPTURE(name);
  const Result result = mean_result(make, 3);
  CHECK(result.regret < result.bound);
}

TEST_CASE("an expert that looked worst at first is never locked out", "[regret]") {
  const Result result = serve(best_looks_worst_at_first(GENERATE(range(1U, 7U))));
  CHECK(result.regret < result.bound);
}

TEST_CASE("exploration dies down, on noiseless losses too", "[regret]") {
  Stream stream = GENERATE(noiseless_losses(1), ordinary_losses(1));
  const double whole = serve(stream).regret;
  stream.events /= 4;
  // A fixed rate of exploration would make it 4 times, and the square root of time 2 times.
  CHECK(whole < 2.5 * serve(stream).regret);
}

TEST_CASE("centring halves the regret at rare clicks", "[regret]") {
  CHECK(mean_result(rare_clicks, 4).regret < mean_result(rare_clicks, 4, plain_exp4()).regret / 2);
}

TEST_CASE("clicks that come long before silence is known cost little", "[regret]") {
  CHECK(mean_result(rare_clicks, 6, {.click_delay = 50}).regret <
        1.25 * mean_result(rare_clicks, 6).regret);
}

TEST_CASE("the best of ten similar classifiers is found within a few thousand rows", "[regret]") {
  const Result result = mean_result(similar_classifiers, 30);
  CHECK(result.regret < result.bound / 2);
}

TEST_CASE("merged nodes learn almost as fast as one that sees everything", "[regret]") {
  const double pooled = mean_result(ordinary_losses, 6).regret;
  for (const std::size_t sites : {8, 16}) {
    CAPTURE(sites);
    CHECK(mean_result(ordinary_losses, 6, {.sites = sites}).regret < 1.5 * pooled);
  }
}

TEST_CASE("sites that differ lose little to learning alone", "[regret]") {
  const Deployment alone{.sites = 8, .nodes = Deployment::kAlone};
  CHECK(mean_result(two_sites_differ, 3, {.sites = 8}).tracking_regret <
        1.2 * mean_result(two_sites_differ, 3, alone).tracking_regret);
}

TEST_CASE("a change of the best expert costs a tenth of what never forgetting does", "[regret]") {
  const Stream stream = best_changes_halfway(1);
  // Never forgetting means following the first leader to the end, as the best single expert does.
  for (const std::size_t sites : {1, 8}) {
    CAPTURE(sites);
    const Result result = serve(stream, {.sites = sites});
    CHECK(result.tracking_regret < (result.tracking_regret - result.regret) / 10);
  }
}

}  // namespace
}  // namespace fedbandit::testing
