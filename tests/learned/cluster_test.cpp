#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/learned/worlds.h"

namespace fedbandit::testing {
namespace {

std::vector<Player> players(std::size_t count, std::uint64_t first_seed = 0) {
  std::vector<Player> all;
  all.reserve(count);
  for (std::size_t i = 0; i < count; ++i) all.emplace_back(first_seed + i);
  return all;
}

// How many rounds pass before a run of 100 has a regret within `goal`.
std::size_t rounds_to_reach(double goal, Player& player, const World& world) {
  std::size_t rounds = 100;
  while (player.play(world, 100) > goal && rounds < 10'000) rounds += 100;
  return rounds;
}

TEST_CASE("restarts change no decision") {
  const auto delay = GENERATE(std::size_t{0}, std::size_t{20});
  // Takes in warm-up, merges, a change of the world, new features and candidates.
  const auto history = [delay](bool restarts) {
    Player player;
    Player other(1);
    SufficientStatistics total;
    player.set_delay(delay);
    for (const World& world : {clouds(), clouds(1), ads(10), ads(1000)}) {
      for (const std::size_t rounds : {1, 2, 7, 40, 150, 400}) {
        player.play(world, rounds);
        if (restarts) player.restart();
        other.play(clouds(2), rounds);
        merge(other, total);
        merge(player, total);
        if (restarts) player.restart();
      }
    }
    REQUIRE(player.has_member("-recent"));
    REQUIRE(player.has_member("-site"));
    return player.probabilities();
  };
  CHECK((history(true) == history(false)));
}

TEST_CASE("four nodes learn nearly as fast as one") {
  double alone = 0;
  double together = 0;
  for (std::uint64_t seed = 0; seed < 20; seed += 4) {
    alone += Player(seed).play(clouds(), 3000);
    std::vector<Player> nodes = players(4, seed);
    together += play_cluster(nodes, std::vector(4, clouds()), 3000);
    CHECK_FALSE(nodes[0].has_member("-site"));
  }
  CHECK(together < 1.1 * alone);
}

TEST_CASE("a new node decides well from its first request") {
  Player old;
  old.play(clouds(), 3000);
  const double usual = old.play(clouds(), 2000);
  SufficientStatistics total;
  merge(old, total);
  double regret = 0;
  for (Player& fresh : players(40, 1)) {
    merge(fresh, total);
    regret += fresh.play(clouds(), 5) / 40;
  }
  CHECK(regret < usual + 0.06);  // Three standard errors.
}

TEST_CASE("a node that learnt alone brings all of it when it joins") {
  SufficientStatistics total;
  Player first;
  first.play(clouds(), 10);
  merge(first, total);
  Player loner(1);
  loner.play(clouds(), 3000);
  const double usual = loner.play(clouds(), 1000);
  merge(loner, total);
  merge(first, total);
  CHECK(first.play(clouds(), 300) < usual + 0.05);
}

TEST_CASE("a node whose layout of features loses goes on learning") {
  const World other_features = [](Dice& dice, Round& round) {
    round.request.context.add_number("other", dice.normal());
    round.label(5, 0);
  };
  SufficientStatistics total;
  Player first;
  first.play(other_features, 3);
  merge(first, total);
  Player loser(1);
  loser.play(clouds(), 2000);
  const double usual = loser.play(clouds(), 1000);
  merge(loser, total);
  CHECK(loser.play(clouds(), 1000) < usual + 0.1);
}

TEST_CASE("sites that differ do about as well as they would alone") {
  std::vector<World> worlds(8, clouds());
  worlds[0] = worlds[1] = clouds(1);
  double alone = 0;
  for (std::size_t site = 0; site < 8; ++site) alone += Player(site).play(worlds[site], 1500) / 8;
  std::vector<Player> nodes = players(8);
  CHECK(play_cluster(nodes, worlds, 12'000) < 1.2 * alone);
}

TEST_CASE("permuted labels are learnt again in at most twice the time, each time") {
  Player probe;
  probe.play(clouds(), 5000);
  const double goal = probe.play(clouds(), 5000) + 0.05;
  Player player;
  const std::size_t at_first = rounds_to_reach(goal, player, clouds());
  player.play(clouds(), 20'000);
  CHECK_FALSE(player.has_member("-recent"));
  for (const std::size_t shift : {1, 2}) {
    CHECK(rounds_to_reach(goal, player, clouds(shift)) <= 2 * at_first);
    CHECK(player.play(clouds(shift), 5000) < goal);
  }
}

TEST_CASE("rewards that are merely late raise no alarm") {
  Player player;
  player.set_delay(200);
  player.play(clouds(), 10'000);
  CHECK_FALSE(player.has_member("-recent"));
}

TEST_CASE("swings in how late rewards come raise no alarm, and a change of labels still does") {
  Player player;
  player.set_delay(1);
  player.play(clouds(), 3000);
  SECTION("the delay grows") {
    for (const std::size_t delay : {50, 400}) {
      player.set_delay(delay);
      player.play(clouds(), 2000);
    }
  }
  SECTION("bursts") {
    for (const std::size_t burst : {60, 5, 400}) player.play_burst(clouds(), burst);
  }
  CHECK_FALSE(player.has_member("-recent"));
  player.play(clouds(1), 3000);
  CHECK(player.has_member("-recent"));
}

}  // namespace
}  // namespace fedbandit::testing
