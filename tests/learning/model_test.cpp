#include <capnp/message.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>

#include "common/base/error.h"
#include "common/wire/decision_codec.h"
#include "learner/exp4/partition.h"
#include "tests/learning/rig.h"

namespace fedbandit::testing {
namespace {

Request pair_of_experts() { return advised({{"x", "a"}, {"y", "b"}}); }

// Several kinds of expert and a context, all varying with `i`.
Request varied(std::uint64_t i) {
  Request request = pair_of_experts();
  if (i % 3 == 0) request.advice.push_back({"z", {{"a", 1}, {"c", 3}}});
  request.context.add_number("n", unit_interval(random_at(7, i)));
  request.context.add_category("day", i % 2 == 0 ? "even" : "odd");
  return request;
}

void play_varied(Rig& rig, std::uint64_t from, std::uint64_t to) {
  for (std::uint64_t i = from; i < to; ++i) rig.play(varied(i), random_at(8, i) % 3 ? "a" : "b");
}

void check_alike(const SufficientStatistics& first, const SufficientStatistics& second) {
  for (const auto& [name, section] : first) {
    for (const auto& [id, values] : section.blocks) {
      CAPTURE(name, id.name);
      // The first moment counts changes, which is what differs.
      const auto from = name.ends_with("moments") ? 1 : 0;
      const std::vector<double>& others = second.at(name).blocks.at(id);
      CHECK_THAT(
          std::vector(values.begin() + from, values.end()),
          Catch::Matchers::Approx(std::vector(others.begin() + from, others.end())).margin(1e-9));
    }
  }
}

TEST_CASE("a restart changes no decision and no weight") {
  const Definition definition =
      define(GENERATE("", "algorithm = 'exp4'", "partition_by = 'day'",
                      "experts = [{kind = 'learned'}, {kind = 'supplied'}, {kind = 'constant'}]"));
  const std::uint64_t half = GENERATE(1'000, 3'001);
  Rig straight(definition);
  Rig restarted(definition);
  play_varied(straight, 0, 2 * half);
  play_varied(restarted, 0, half);
  restarted.restart();
  play_varied(restarted, half, 2 * half);
  CHECK(restarted.weights() == straight.weights());
  CHECK(restarted.ask(varied(0)).decision.probability ==
        straight.ask(varied(0)).decision.probability);
}

TEST_CASE("a merge with nothing new changes no weight") {
  Cluster cluster(define(), 1);
  Rig& node = cluster.node(0);
  play_varied(node, 0, 5'000);
  const std::vector<double> weights = node.weights();
  const std::vector<float> probabilities = node.ask(varied(0)).decision.probabilities;
  cluster.merge(0);
  cluster.merge(0);
  CHECK(node.weights() == weights);
  CHECK(node.ask(varied(0)).decision.probabilities == probabilities);
}

TEST_CASE("a node knows the experts and partitions that only another has met") {
  Cluster cluster(define("partition_by = 'day'"), 2);
  play_varied(cluster.node(0), 0, 500);
  cluster.merge(0);
  cluster.merge(1);
  CHECK(cluster.node(1).weights() == cluster.node(0).weights());
  CHECK(cluster.node(1).weights().size() == 3);
  CHECK(cluster.node(1).model().summary().rewards == 500);
  CHECK(cluster.node(1).ask(varied(1)).probability_of("a") > 0.7);
}

TEST_CASE("a late reward adds up to what a prompt one adds") {
  const Definition definition =
      define(GENERATE("", "default_reward = 0.5", "default_reward = 'skip'", "algorithm = 'exp4'"));
  Rig late(definition);
  Rig prompt(definition);
  std::vector<Answer> answers;
  for (std::uint64_t i = 0; i < 100; ++i) late.count(answers.emplace_back(late.ask(varied(i))));
  for (std::size_t i = answers.size(); i-- > 0;) {
    const Feedback feedback{.reward = unit_interval(random_at(3, i))};
    late.settle(answers[i], feedback);
    prompt.model().count_settled(answers[i].query, answers[i].decision, feedback);
  }
  check_alike(cluster_view(prompt.statistics()), cluster_view(late.statistics()));
}

TEST_CASE("a cancelled or skipped decision teaches nothing") {
  const bool skip = GENERATE(true, false);
  Rig rig(define(skip ? "default_reward = 'skip'" : ""));
  play_varied(rig, 0, 20);
  const std::vector<double> weights = rig.weights();
  const double mean_reward = rig.model().summary().mean_reward;
  const Answer answer = rig.ask(varied(0));
  rig.count(answer);
  if (!skip) rig.settle(answer, {.kind = Feedback::Kind::cancel});
  CHECK_THAT(rig.weights(), Catch::Matchers::Approx(weights));
  CHECK(rig.model().summary().mean_reward == Catch::Approx(mean_reward));
  CHECK(rig.model().summary().rewards == 20);
}

TEST_CASE("feedback that does not fit is refused and changes nothing") {
  using Kind = Feedback::Kind;
  const auto [settings, feedback, cause] = GENERATE(table<std::string, Feedback, std::string>({
      {"", {.reward = 1.5}, "reward_range"},
      {"", {.reward = std::nan("")}, "reward_range"},
      {"", {.kind = Kind::every_reward}, "full_feedback"},
      {"full_feedback = true", {.kind = Kind::every_reward, .rewards = {{"a", -1}}}, "range"},
      {"full_feedback = true", {.kind = Kind::every_reward, .rewards = {{"d", 1}}}, "offer"},
  }));
  Rig rig(define(settings));
  const Answer answer = rig.ask(varied(0));
  rig.count(answer);
  seal(rig.statistics());
  CHECK_THROWS_WITH(rig.settle(answer, feedback), Catch::Matchers::ContainsSubstring(cause));
  CHECK_THROWS_AS(rig.model().count_settled(answer.query, answer.decision, feedback), Error);
  CHECK(seal(rig.statistics()).empty());
}

TEST_CASE("a decision settles under the definition that made it") {
  Rig rig(define("experts = [{kind = 'supplied'}, {kind = 'constant'}]"));
  play_varied(rig, 0, 10);
  const Answer answer = rig.ask(varied(0));
  rig.count(answer);

  SECTION("after an expert was removed and the default changed") {
    Rig unchanged(rig.model().definition());
    play_varied(unchanged, 0, 10);
    unchanged.model().count_settled(answer.query, answer.decision, {.reward = 1});
    rig.restart(define("default_reward = 0.5"));
    rig.settle(answer, {.reward = 1});
    CHECK(rig.model().summary().rewards == 11);
    CHECK(rig.expert("x").weight / rig.expert("y").weight ==
          Catch::Approx(unchanged.expert("x").weight / unchanged.expert("y").weight));
  }
  SECTION("after the range changed, which starts learning afresh") {
    seal(rig.statistics());
    rig.restart(define("reward_range = [-5, 0]"));
    CHECK_THROWS_AS(rig.settle(answer, {.reward = -1}), Error);
    rig.settle(answer, {.reward = 1});
    CHECK(seal(rig.statistics()).empty());
  }
}

TEST_CASE("a decoded decision teaches what the original teaches") {
  const bool full = GENERATE(true, false);
  const Definition definition = define(full ? "full_feedback = true" : "default_reward = 'skip'");
  const Feedback every{.kind = Feedback::Kind::every_reward, .rewards = {{"a", 1}, {"c", 0.5}}};
  const Feedback feedback = full ? every : Feedback{.reward = 0.75};
  Rig original(definition);
  Rig copy(definition);
  Decision decoded;
  for (std::uint64_t i = 0; i < 20; ++i) {
    const Answer answer = original.ask(varied(i));
    capnp::MallocMessageBuilder message;
    auto root = message.initRoot<wire::Decision>();
    encode(answer.decision, root);
    decode(root, decoded);
    REQUIRE(decoded.probabilities == answer.decision.probabilities);
    REQUIRE(decoded.random_bits == answer.decision.random_bits);
    original.model().count_settled(answer.query, answer.decision, feedback);
    copy.model().count_settled(answer.query, decoded, feedback);

    root.setGroups(root.getGroups() - 1);
    REQUIRE_THROWS_AS(decode(root, decoded), Error);
  }
  check_alike(cluster_view(original.statistics()), cluster_view(copy.statistics()));
}

TEST_CASE("a batch is answered as its queries would be one by one") {
  Rig rig(define());
  play_varied(rig, 0, 50);
  std::vector<Answer> answers;
  std::vector<Decision> together(600);
  answers.reserve(together.size());
  for (std::uint64_t i = 0; i < together.size(); ++i) answers.push_back(rig.ask(varied(i)));
  std::vector<const Query*> queries;
  std::vector<std::uint64_t> random_bits;
  std::vector<Decision*> decisions;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    queries.push_back(&answers[i].query);
    random_bits.push_back(answers[i].decision.random_bits);
    decisions.push_back(&together[i]);
  }
  rig.model().decide(queries, random_bits, decisions);
  for (std::size_t i = 0; i < answers.size(); ++i) {
    REQUIRE(together[i].action == answers[i].decision.action);
    REQUIRE(together[i].probability == answers[i].decision.probability);
  }
}

TEST_CASE("each value of partition_by has its own weights, until they run out") {
  const auto request = [](int value) {
    Request request = advised({});
    if (value == 0) request.context.add_category("key", "text");
    if (value > 1) request.context.add_number("key", value);
    return request;
  };
  Rig rig(define("partition_by = 'key'\nexperts = [{kind = 'constant'}]"), {.partitions = 4});
  const std::vector<std::string> good{"a", "b", "c", "a", "b"};
  for (int i = 0; i < 1'500; ++i) rig.play(request(i % 5), good[i % 5]);
  for (int value = 0; value < 5; ++value) {
    CHECK(rig.ask(request(value)).probability_of(good[value]) > 0.8);
  }
  CHECK(rig.ask(request(99)).probability_of(good[4]) > 0.8);
  CHECK(rig.expert("c").weight == Catch::Approx(0.2).margin(0.03));
}

TEST_CASE("names past the limit share a bounded number of weights and can still earn them") {
  Rig rig(define(), {.named_experts = 8});
  for (int i = 0; i < 300; ++i) rig.play(advised({{"x", "b"}, {std::to_string(i), "c"}}), "a");
  for (int i = 0; i < 300; ++i) rig.play(advised({{"x", "b"}, {"new", "a"}}), "a");
  CHECK(rig.weights().size() == 16);
  CHECK(rig.ask(advised({{"x", "b"}, {"new", "a"}})).probability_of("a") > 0.9);
}

// The leader is right 60% of the time, and a rival, where it advises, 90%.
bool rival_round(Rig& rig, std::uint64_t i, bool rival_advises) {
  const double luck = unit_interval(random_at(5, i));
  Request request = advised({{"leader", luck < 0.6 ? "a" : "b"}, {"poor", "c"}});
  if (rival_advises) request.advice.push_back({"rival", {{luck < 0.9 ? "a" : "c", 1}}});
  return rig.play(std::move(request), "a").action() == "a";
}

TEST_CASE("an expert that joins late earns its weight") {
  Rig rig(define(), {}, GENERATE(range(0U, 3U)));
  for (std::uint64_t i = 0; i < 20'000; ++i) rival_round(rig, i, false);
  double wins = 0;
  for (std::uint64_t i = 0; i < 2'000; ++i) wins += rival_round(rig, i, true);
  CHECK(wins / 2'000 > 0.85);
  CHECK(rig.expert("rival").weight > 0.9);
}

TEST_CASE("an expert that advises on one request in fifty is followed on those") {
  Rig rig(define(), {}, GENERATE(range(0U, 3U)));
  double wins = 0;
  for (std::uint64_t i = 0; i < 40'000; ++i) {
    const bool won = rival_round(rig, i, i % 50 == 0);
    if (i % 50 == 0 && i >= 20'000) wins += won;
  }
  CHECK(wins / 400 > 0.83);
}

TEST_CASE("only a full model loses names, and those are the least used of the idle ones") {
  Rig rig(define("partition_by = 'site'"), {.partitions = 6});
  const auto play = [&](int site, int events) {
    for (int i = 0; i < events; ++i) {
      Request request = advised({{"x", "a"}, {"y", "b"}});
      request.context.add_category("site", std::to_string(site));
      rig.play(std::move(request), "a");
    }
  };
  NameUse use;
  for (int site = 1; site <= 5; ++site) play(site, 10 * site);
  CHECK(rig.model().idle_names(use).empty());
  CHECK(rig.model().idle_names(use).empty());
  play(1, 1);
  play(6, 1);

  std::set<std::string> expected;
  for (const char* site : {"2", "3", "4"}) {
    for (const char* group : {"", "/x", "/y"}) expected.insert(partition_name(hash(site)) + group);
  }
  std::set<std::string> idle;
  for (const auto& [section, names] : rig.model().idle_names(use)) {
    idle.insert(names.begin(), names.end());
  }
  CHECK(idle == expected);
}

}  // namespace
}  // namespace fedbandit::testing
