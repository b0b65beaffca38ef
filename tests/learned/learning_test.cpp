#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <limits>

#include "tests/learned/worlds.h"

namespace fedbandit::testing {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// The regret in the second half.
double final_regret(const World& world, std::size_t rounds, Player player = Player()) {
  player.play(world, rounds / 2);
  return player.play(world, rounds / 2);
}

// `world`, after `change` has been made to each context.
World changed(const World& world, const std::function<void(Features&)>& change) {
  return [=](Dice& dice, Round& round) {
    world(dice, round);
    change(round.request.context);
  };
}

TEST_CASE("learning starts with the first rows") { CHECK(Player().play(clouds(), 200) < 0.4); }

TEST_CASE("units, offsets and constant columns make no difference") {
  const World raw = changed(clouds(), [](Features& context) {
    context.numbers[0] *= 1e-12;
    context.numbers[1] *= 1e15;
    context.numbers[2] += 1e6;
    context.add_number("always", 7);
    context.add_number("never", 0);
  });
  CHECK(final_regret(raw, 3000) < final_regret(clouds(), 3000) + 0.02);
}

TEST_CASE("skewed numbers are learnt nearly as well as their logarithms") {
  const World skewed = changed(clouds(), [](Features& context) {
    for (double& x : context.numbers) x = std::exp(x);
  });
  CHECK(final_regret(skewed, 3000) < final_regret(clouds(), 3000) + 0.04);
}

TEST_CASE("a wild row does no lasting harm") {
  const double wild = GENERATE(1e10, -1e308);
  const int wild_row = GENERATE(0, 5, 100, 1000);
  CAPTURE(wild, wild_row);
  int row = 0;
  const World spoilt = changed(clouds(), [&](Features& context) {
    if (row++ == wild_row) std::ranges::fill(context.numbers, wild);
  });
  CHECK(final_regret(spoilt, 3000) < final_regret(clouds(), 3000) + 0.02);
}

TEST_CASE("no finite input makes a number that is not finite") {
  constexpr std::array kExtremes{0.0, 1.7e308, -1.7e308, 5e-324, 1e-200, 1.0, 1e60, kMissing};
  const auto pool = GENERATE(std::size_t{1}, std::size_t{1000});
  const World world = [&](Dice& dice, Round& round) {
    for (std::size_t i = 0; i < kExtremes.size(); ++i) {
      round.request.context.add_number("fixed" + std::to_string(i), kExtremes[i]);
      round.request.context.add_number("mixed" + std::to_string(i), kExtremes[dice.below(i + 1)]);
    }
    round.request.context.add_numbers("empty", {});
    for (std::size_t i = 0; i < 3; ++i) {
      round.offer(i + 3 * dice.below(pool), i == 0 ? 0.9 : 0.1)
          .add_number("a", kExtremes[dice.below(kExtremes.size())]);
    }
  };
  Player player;
  player.play(world, 2000);
  CHECK_NOTHROW(check(cluster_view(player.statistics())));
  CHECK(std::ranges::all_of(player.probabilities(), [](double p) { return p > 0 && p <= 1; }));
}

TEST_CASE("categories and missing values are learnt beside a million user ids") {
  const World world = [](Dice& dice, Round& round) {
    const std::size_t colour = dice.below(6);
    const std::size_t missing = dice.below(2);
    round.request.context.add_category("colour", std::to_string(colour));
    round.request.context.add_category("user", std::to_string(dice.below(1'000'000)));
    round.request.context.add_number("income", missing == 1 ? kMissing : dice.normal());
    round.label(3, (colour + missing) % 3);
  };
  CHECK(final_regret(world, 3000) < 0.05);
}

TEST_CASE("a choice that depends on two categories at once is learnt") {
  const World world = [](Dice& dice, Round& round) {
    const std::size_t time = dice.below(5);
    const std::size_t weather = dice.below(5);
    round.request.context.add_category("time", std::to_string(time));
    round.request.context.add_category("weather", std::to_string(weather));
    round.label(4, random_at(time, weather) % 4);
  };
  CHECK(final_regret(world, 1000) < 0.03);
}

TEST_CASE("a category with a hundred values is learnt") {
  const World world = [](Dice& dice, Round& round) {
    const std::size_t city = dice.below(100);
    round.request.context.add_category("city", std::to_string(city));
    round.label(4, random_at(0, city) % 4);
  };
  CHECK(final_regret(world, 3000) < 0.05);
}

TEST_CASE("whole numbers are learnt as codes") {
  const World world = [](Dice& dice, Round& round) {
    const std::size_t store = dice.below(30);
    round.request.context.add_number("store", static_cast<double>(store));
    round.label(3, random_at(0, store) % 3);
  };
  CHECK(final_regret(world, 1000) < 0.02);
}

TEST_CASE("rewards on their way do not make the best action look bad") {
  const World world = [](Dice&, Round& round) {
    for (std::size_t i = 0; i < 3; ++i) round.offer(i, std::array{0.8, 0.95, 0.85}[i]);
  };
  double regret = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Player player(seed);
    player.set_delay(100);
    regret += player.play(world, 3000) / 5;
  }
  CHECK(regret < 0.025);  // A random choice has 0.083.
}

TEST_CASE("interactions and rings are learnt") {
  const bool ring = GENERATE(false, true);
  const World world = [ring](Dice& dice, Round& round) {
    const std::array x{dice.normal(), dice.normal(), dice.normal(), dice.normal()};
    round.request.context.add_numbers("x", x);
    round.label(2, (ring ? std::hypot(x[0], x[1]) > 1.2 : x[0] * x[1] > 0) ? 1 : 0);
  };
  CHECK(final_regret(world, 3000) < 0.1);
}

TEST_CASE("an embedding is learnt when no one number tells much") {
  const World world = [](Dice& dice, Round& round) {
    const std::size_t kind = dice.below(3);
    std::vector<double> embedding(1536);
    for (std::size_t i = 0; i < embedding.size(); ++i) {
      embedding[i] = 0.01 * (constant(9, i) + 0.15 * constant(kind, i) + 2 * dice.uniform());
    }
    round.request.context.add_numbers("embedding", embedding);
    round.label(3, kind);
  };
  CHECK(final_regret(world, 1000) < 0.1);
}

TEST_CASE("features that first appear late are picked up") {
  Player player;
  const World blind = changed(clouds(), [](Features& context) {
    context.clear();
    context.add_number("old", 1);
  });
  CHECK(player.play(blind, 10'000) > 0.7);
  const double regret = final_regret(clouds(), 4000, std::move(player));
  CHECK(regret < final_regret(clouds(), 4000) + 0.05);
}

TEST_CASE("small differences between real-valued rewards are learnt") {
  const World world = [](Dice& dice, Round& round) {
    const double x = dice.normal();
    round.request.context.add_number("x", x);
    round.exact = true;
    round.offer(0, 0.5 + 0.02 * std::tanh(x));
    round.offer(1, 0.5 - 0.02 * std::tanh(x));
    round.offer(2, 0.5);
  };
  CHECK(final_regret(world, 3000) < 0.001);  // A random choice has 0.011.
}

TEST_CASE("full feedback teaches faster") {
  CHECK(Player(0, "full_feedback = true").play(clouds(), 300) < Player().play(clouds(), 300));
}

TEST_CASE("cancelled decisions do not count as failures") {
  Player player;
  const double before = final_regret(clouds(), 2000);
  player.play(clouds(), 2000);
  player.cancel(clouds(), 4000);
  CHECK(player.play(clouds(), 1000) < before + 0.02);
}

TEST_CASE("an empty context still finds the best action") {
  const World world = [](Dice&, Round& round) {
    for (std::size_t i = 0; i < 10; ++i) round.offer(i, i == 7 ? 0.04 : 0.01);
  };
  const auto seed = GENERATE(range(0U, 5U));
  CAPTURE(seed);
  CHECK(final_regret(world, 20'000, Player(seed)) < 0.003);  // A random choice has 0.027.
}

TEST_CASE("ads that are never seen twice are judged by their features, with clicks late or not") {
  const auto delay = GENERATE(std::size_t{0}, std::size_t{50});
  Player player;
  player.set_delay(delay);
  player.play(ads(1'000'000), 20'000);
  CHECK(player.play(ads(1'000'000), 10'000) < 0.005);  // A random choice has 0.036.
  CHECK(player.state_bytes() < std::size_t{16} << 20);
}

TEST_CASE("a thousand candidates are ranked") {
  const World world = [](Dice& dice, Round& round) {
    for (std::size_t i = 0; i < 1000; ++i) {
      const double quality = dice.uniform();
      round.offer(i + 1000 * dice.below(1000), quality / 2).add_number("quality", quality);
    }
  };
  CHECK(final_regret(world, 200) < 0.05);
}

TEST_CASE("the order of candidates never matters") {
  const World reversed = [](Dice& dice, Round& round) {
    ads(100)(dice, round);
    std::ranges::reverse(round.request.actions);
    std::ranges::reverse(round.rewards);
  };
  CHECK(Player().play(reversed, 2000) == Player().play(ads(100), 2000));
}

}  // namespace
}  // namespace fedbandit::testing
