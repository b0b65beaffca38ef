#include "cli/replay/replay.h"

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "cli/replay/reward_report.h"
#include "tests/input/scratch_file.h"

namespace fedbandit {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kFirstWins = R"({"actions": ["a", "b"], "rewards": {"a": 1, "z": 1}})";

struct Run {
  std::string actions;
  std::vector<double> chances;  // Of the action "a".
  RewardReport report;
  ModelSummary summary;
};

std::string repeated(std::string_view line, int count) {
  std::string lines;
  for (int i = 0; i < count; ++i) lines.append(line).push_back('\n');
  return lines;
}

Run play(const std::string& lines, const ReplaySettings& settings, const std::string& more = {}) {
  const Config config = parse_config("[models.m]\nexperts = [{kind = 'constant'}]\n" + more);
  const ScratchFile file(lines);
  Run run;
  const auto on_played = [&](const Played& played) {
    run.actions += played.action;
    run.chances.push_back(played.action == "a" ? played.probability : 1 - played.probability);
    run.report.add(played.reward, played.uniform_reward);
  };
  run.summary = replay(*open_events({file.path()}), config, config.models[0], settings, on_played);
  run.report.finish();
  return run;
}

}  // namespace

TEST_CASE("replay learns, and counts each event once on any number of nodes") {
  const std::uint64_t nodes = GENERATE(1, 4);
  const std::uint64_t delay = GENERATE(0, 20);
  const Run run = play(repeated(kFirstWins, 2000), {.nodes = nodes, .delay = delay});
  const auto wins = static_cast<std::uint64_t>(std::ranges::count(run.actions, 'a'));
  CHECK(wins > 1800);
  CHECK(run.summary.decisions == 2000);
  CHECK(run.summary.rewards == (delay == 0 ? 2000 : wins));
  CHECK(run.report.mean_reward() == static_cast<double>(wins) / 2000);
  CHECK(run.summary.mean_reward == Catch::Approx(run.report.mean_reward()));
}

TEST_CASE("the seed and the events so far fix each decision") {
  const std::string start = repeated(R"({"actions": ["a", "b"], "rewards": {"a": 0.1}})", 300);
  const Run run = play(start, {.nodes = 3, .seed = 1});
  Run longer = play(start + repeated(kFirstWins, 100), {.nodes = 3, .seed = 1});
  longer.chances.resize(300);
  CHECK(longer.chances == run.chances);
  CHECK(play(start, {.nodes = 3, .seed = 2}).actions != run.actions);
}

TEST_CASE("the learner never sees what the other actions would have earned") {
  const Run run = play(repeated(kFirstWins, 200), {});
  std::string lines;
  for (const char action : run.actions) {
    lines += action == 'a' ? R"({"actions": ["a", "b"], "rewards": {"a": 1, "b": 1}})"
                           : R"({"actions": ["a", "b"], "rewards": {}})";
    lines += '\n';
  }
  CHECK(play(lines, {}).chances == run.chances);
}

TEST_CASE("a reward comes exactly --delay events late, unless its window has closed") {
  const std::string model = "algorithm = 'exp4'\nfull_feedback = true\ndefault_reward = 'skip'";
  const std::string lines = repeated(kFirstWins, 20);
  const Run run = play(lines, {.delay = 5, .window = 5}, model);
  CHECK(run.chances[5] == Catch::Approx(0.5));
  CHECK(run.chances[6] > 0.51);
  CHECK(run.summary.rewards == 20);
  CHECK(play(lines, {.delay = 5, .window = 4}, model).summary.rewards == 0);
  CHECK(play(lines, {.rate = 4, .delay = 5}, model + "\nreward_window = '1s'").summary.rewards ==
        0);
}

TEST_CASE("a site that opens late starts from what the others have learnt") {
  const auto at = [](const std::string& site) {
    return R"({"actions": ["a", "b"], "rewards": {"a": 1}, "site": ")" + site + "\"}";
  };
  const Run run = play(repeated(at("old"), 1500) + at("new"), {.nodes = 2});
  CHECK(run.chances.back() > 0.8);
}

TEST_CASE("the model's refusals name the line") {
  const std::string good = repeated(kFirstWins, 2);
  const std::uint64_t delay = GENERATE(0, 5);
  CHECK_THROWS_WITH(play(good + R"({"actions": ["a"], "rewards": {"a": 2}})", {.delay = delay}),
                    ContainsSubstring("line 3") && ContainsSubstring("reward_range"));
  CHECK_THROWS_WITH(play(good + R"({"actions": ["a", "a"]})", {}),
                    ContainsSubstring("line 3: actions"));
  CHECK_THROWS_WITH(play("x,label\n1,a\n", {}),
                    ContainsSubstring("line 2") && ContainsSubstring("--label"));
}

TEST_CASE("the report shows stretches that grow, beside random choice") {
  RewardReport report;
  for (int i = 0; i < 1100; ++i) report.add(i < 300 ? 0 : 1, 0.25);
  report.finish();
  CHECK_THAT(report.render(), ContainsSubstring("101 to 300        0.0000         0.2500\n"
                                                "301 to 1100       1.0000         0.2500\n"
                                                "All               0.7273         0.2500\n"));
  CHECK_THAT(play(repeated(kFirstWins, 10), {}).report.render(), ContainsSubstring("0.5000\n"));
}

}  // namespace fedbandit
