#include <spdlog/spdlog.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cstdlib>

#include "tests/simulation/world.h"

namespace fedbandit::simulation {
namespace {

std::uint64_t setting(const char* variable, std::uint64_t usual) {
  const char* text = std::getenv(variable);
  return text == nullptr ? usual : std::stoull(text);
}

TEST_CASE("no seed breaks a promise", "[simulation]") {
  spdlog::set_level(spdlog::level::off);
  const std::uint64_t first = setting("SIMULATION_FIRST_SEED", 0);
  const std::uint64_t count = setting("SIMULATION_SEEDS", 300);
  ByName<std::size_t> seen;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    INFO("replay with SIMULATION_FIRST_SEED=" << seed << " SIMULATION_SEEDS=1");
    ByName<std::size_t> situations;
    REQUIRE_NOTHROW(situations = simulate(seed));
    for (const auto& [situation, times] : situations) seen[situation] += times;
  }
  if (count < 100) return;
  // A simulation that no longer reaches these would pass without proving anything.
  for (const char* situation :
       {"acknowledged reward merged", "unacknowledged reward lost", "duplicate reward",
        "late reward", "reward after a restart", "pending table full", "journal full",
        "journal trimmed", "repeated delta", "delta from before a restore", "one model restored",
        "all models restored", "node rolled back", "node estranged",
        "records recovered from the spool"}) {
    CAPTURE(situation);
    CHECK(seen[situation] >= count / 20);
  }
}

TEST_CASE("a seed replays", "[simulation]") {
  spdlog::set_level(spdlog::level::off);
  const auto seed = GENERATE(range(0U, 5U));
  CHECK(simulate(seed) == simulate(seed));
}

}  // namespace
}  // namespace fedbandit::simulation
