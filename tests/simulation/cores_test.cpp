// What the simulation's well-behaved nodes and short runs never reach.

#include <spdlog/spdlog.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <format>

#include "common/wire/merge_codec.h"
#include "learner/exp4/partition.h"
#include "tests/simulation/processes.h"
#include "tests/support/memory_spool_file.h"
#include "tests/support/memory_store.h"

namespace fedbandit {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::chrono_literals;

struct Merging {
  Merging() { spdlog::set_level(spdlog::level::off); }

  MergeReply merge(const std::string& key, const MergeRequest& request) {
    std::string reply;
    coordinator.handler.take({key, "10.0.0.7"}, encode(request), {},
                             [&](std::string_view message) { reply = message; });
    coordinator.handler.flush();
    while (coordinator.disk.has_unwritten()) coordinator.disk.write_one();
    coordinator.disk.sync();
    return decode_merge_reply(reply);
  }

  MergeRequest offer(std::uint64_t origin, const std::vector<double>& values = {1, 2}) {
    const Ledger::Entry& entry = ledger().models().at("default");
    const std::string section = section_prefix(entry.definition->learner_fingerprint) + "probe";
    const SufficientStatistics statistics{{section, {.blocks = {{{"pair", 2}, values}}}}};
    return {.introduction = Introduction{"paris"},
            .deltas = {std::make_shared<Delta>(
                Delta{origin, 1, {{"default", {entry.epoch, statistics}}}})}};
  }

  Ledger& ledger() { return coordinator.stored.ledger(); }

  MemoryStore store;
  Config config = parse_config("[models.default]\nexperts = [{ kind = 'supplied' }]");
  CoordinatorProcess coordinator{store, config, 1};
};

TEST_CASE_METHOD(Merging, "an unfit contribution is refused whole, and its sender is named") {
  const auto values =
      GENERATE(std::vector<double>{1, NAN}, std::vector<double>{INFINITY, 1},
               std::vector<double>{1e300, 1}, std::vector<double>{1}, std::vector<double>{1, 2, 3});
  MergeRequest request = offer(1);
  request.deltas.push_back(offer(2, values).deltas[0]);
  const LedgerPosition before = ledger().position();

  const MergeReply reply = merge("key", request);

  CHECK(reply.verdict == Verdict::refused);
  CHECK_THAT(reply.reason, ContainsSubstring("paris") && ContainsSubstring("10.0.0.7") &&
                               ContainsSubstring("pair"));
  CHECK(ledger().position() == before);
}

TEST_CASE_METHOD(Merging, "a node cannot speak for another, unless that one is revoked") {
  CHECK(merge("first", offer(1)).verdict == Verdict::merged);
  CHECK(merge("second", offer(1)).verdict == Verdict::refused);
  ledger().release_origins("first");
  CHECK(merge("second", offer(1)).verdict == Verdict::merged);
}

TEST_CASE_METHOD(Merging, "a node that restarts without end pushes out only its own origins") {
  merge("quiet", offer(1));
  for (std::uint64_t origin = 2; origin < 1100; ++origin) merge("restless", offer(origin));

  const StoredLedger reopened(store, 2, 1s, {});
  const Origins& origins = reopened.ledger().origins();
  CHECK(origins.size() == 1001);
  CHECK(origins.contains(1));
  CHECK_FALSE(origins.contains(2));
  CHECK(origins.contains(1099));
}

TEST_CASE_METHOD(Merging, "a node takes nothing from a reply with unfit sums") {
  Replica replica;
  replica.start_run(7);
  MergeReply reply = merge("key", replica.begin_merge("paris"));
  ModelChange& change = reply.changes.models.at("default");
  SECTION("of the wrong length") { change.totals["section"].blocks[{"block", 9}] = {1}; }
  SECTION("without a definition") { change.source.reset(); }
  CHECK_THROWS_AS(replica.finish_merge(reply), Error);
  CHECK_FALSE(replica.joined());
  CHECK(replica.find("default") == nullptr);
}

TEST_CASE_METHOD(Merging, "the coordinator refuses another format by name, introduced or not") {
  REQUIRE(merge("key", offer(1)).verdict == Verdict::merged);
  MergeRequest request = offer(2);
  request.format = kMergeFormat + 1;
  if (GENERATE(false, true)) request.introduction.reset();
  const LedgerPosition before = ledger().position();

  const MergeReply reply = merge("key", request);

  CHECK(reply.verdict == Verdict::refused);
  CHECK_THAT(reply.reason,
             ContainsSubstring("paris") &&
                 ContainsSubstring(std::format("node has merge format {} and the coordinator has "
                                               "merge format {}; upgrade the coordinator",
                                               kMergeFormat + 1, kMergeFormat)));
  CHECK(ledger().position() == before);
  CHECK(coordinator.members.state(coordinator.members.members().at("key"), {}) ==
        MemberState::refused);
}

TEST_CASE_METHOD(Merging, "a node takes nothing from a coordinator of another format") {
  MemoryStore own_store;
  MemorySpoolFile spool;
  NodeProcess process(own_store, spool, config, "paris", 7, {});
  MergeReply reply;
  process.sync_client.begin_merge([&](const Disk::Fault&, const std::string& message) {
    reply = merge("key", decode_merge_request(message));
  });
  REQUIRE(reply.verdict == Verdict::merged);
  reply.format = kMergeFormat + 1;

  process.sync_client.take_reply(encode(reply), {});

  CHECK_FALSE(process.node.replica().joined());
  CHECK(process.sync_client.status().state == UplinkStatus::State::refused);
  CHECK_THAT(
      process.sync_client.status().problem,
      ContainsSubstring(std::format("has merge format {}; upgrade the node", kMergeFormat + 1)));
}

TEST_CASE_METHOD(Merging, "members expire with absence, not with a jump of the clock") {
  merge("key", offer(1));
  constexpr std::chrono::days kLong{100};
  coordinator.members.expire({.wall = WallTime(kLong)});
  CHECK_FALSE(coordinator.members.admit("key", false));
  coordinator.members.expire({.steady = kLong});
  CHECK(coordinator.members.admit("key", false));
}

TEST_CASE_METHOD(Merging, "a delta is sent only once it is synced") {
  MemoryStore own_store;
  MemorySpoolFile spool;
  NodeProcess process(own_store, spool, config, "paris", 7, {});
  std::optional<MergeRequest> sent;
  const auto send = [&](const Disk::Fault&, const std::string& message) {
    sent = decode_merge_request(message);
  };
  process.sync_client.begin_merge(send);
  process.sync_client.take_reply(encode(merge("key", std::exchange(sent, {}).value())), {});
  Call call{.kind = Call::Kind::decide, .model = "default"};
  call.request.advice = {{"expert", {{"action", 1}}}};
  process.node.serve({&call, 1}, {});

  process.sync_client.begin_merge(send);
  while (process.disk.has_unwritten()) process.disk.write_one();
  CHECK_FALSE(sent);
  process.disk.sync();
  CHECK(sent.value().deltas.size() == 1);
}

TEST_CASE("names expire only where their use would have been seen") {
  const auto [mode, all_online, left] = GENERATE(table<std::string, bool, std::size_t>(
      {{"live", true, 2}, {"frozen", true, 4}, {"live", false, 4}}));
  const Config config =
      parse_config("limits.partitions = 4\n[models.default]\nmode = '" + mode + "'");
  MemoryStore store;
  CoordinatorProcess coordinator(store, config, 1);
  if (!all_online) coordinator.lagging = {"paris"};
  const Definition& definition = config.models[0];
  const std::string section =
      section_prefix(definition->learner_fingerprint) + Partitions::kSection;
  SufficientStatistics statistics;
  for (const char* name : {"a", "b", "c", "d"}) {
    statistics[section].blocks[{name, Moment::kCount}].assign(Moment::kCount, 1);
  }

  for (const Duration now : {0h, 1h}) {
    coordinator.host.restore(definition, statistics);
    coordinator.admin.run_periodic({.steady = now});
  }

  CHECK(coordinator.models().at("default").statistics.at(section).sums().size() == left);
}

TEST_CASE("retries back off to two seconds, however urgent the merge") {
  MergeSchedule schedule(1);
  for (int failure = 0; failure < 100; ++failure) {
    schedule.on_failure(0s);
    CHECK_FALSE(schedule.due(0s, true));
    CHECK(schedule.due(2s, false));
  }
  CHECK(schedule.deadline() >= 1s);
  schedule.on_success(0s, 1min);
  CHECK(schedule.due(0s, true));
  CHECK_FALSE(schedule.due(59s, false));
}

TEST_CASE("a node with a full journal decides again once its windows have closed") {
  MemoryStore store;
  MemorySpoolFile spool;
  const Config config = parse_config(
      "limits.log_bytes = 1048576\n[models.default]\nexperts = [{ kind = 'supplied' }]");
  NodeProcess process(store, spool, config, "paris", 1, {});
  const auto decides_at = [&](Duration time) {
    process.node.tick({.steady = time});
    process.host.commit({});
    Call call{.kind = Call::Kind::decide, .model = "default"};
    call.request.context.add_category("text", std::string(10'000, 'x'));
    call.request.advice = {{"expert", {{"action", 1}}}};
    serve_durably(process.node, process.disk, {&call, 1}, {.steady = time});
    return !call.refusal;
  };
  while (decides_at(0s)) {
  }
  CHECK_FALSE(decides_at(9min));
  CHECK(decides_at(11min));
}

TEST_CASE("a deferred decision and its early reward are learnt once, across restarts") {
  MemoryStore store;
  const Config config = parse_config("[models.default]\nexperts = [{ kind = 'supplied' }]");
  std::uint64_t runs = 0;
  const auto rewards_after = [&](Call::Kind kind) {
    MemorySpoolFile spool;
    NodeProcess process(store, spool, config, "paris", ++runs, {});
    Call call{.kind = kind, .model = "default", .deferred = true};
    call.request = {.id = "id", .advice = {{"expert", {{"action", 1}}}}};
    process.node.serve({&call, 1}, {});
    REQUIRE_FALSE(call.refusal);
    process.host.commit({});
    while (process.disk.has_unwritten()) process.disk.write_one();
    return process.models().at("default").model->summary().rewards;
  };
  CHECK(rewards_after(Call::Kind::decide) == 0);
  CHECK(rewards_after(Call::Kind::reward) == 0);
  CHECK(rewards_after(Call::Kind::activate) == 1);
  CHECK(rewards_after(Call::Kind::activate) == 1);
  CHECK(rewards_after(Call::Kind::reward) == 1);
}

}  // namespace
}  // namespace fedbandit
