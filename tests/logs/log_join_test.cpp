#include "node/log_join.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "learner/config/config.h"
#include "node/node.h"
#include "storage/rocks_store.h"
#include "tests/support/memory_spool_file.h"

namespace fedbandit {
namespace {

using Joined = std::map<std::string, std::pair<Fate, std::optional<double>>>;

struct JoinFolder {
  JoinFolder() { REQUIRE(::mkdtemp(path.data()) != nullptr); }
  ~JoinFolder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "fedbandit-log-XXXXXX";
};

// A node with two models, whose clock moves a millisecond with each call.
struct JoinRig {
  explicit JoinRig(const Limits& limits = {})
      : node(*store, spool, {.name = "here", .run = 1, .limits = limits}, now) {
    const Config config = parse_config(R"(
      models.kept = { actions = ["a"], reward_window = "200ms", experts = [{ kind = "constant" }] }
      models.other = { actions = ["a"], reward_window = "50ms", experts = [{ kind = "constant" }] })");
    for (const Definition& model : config.models) {
      node.update([&](Replica& replica) { replica.define(model); });
    }
  }

  // Returns whether the node took it.
  bool send(Call::Kind kind, std::string_view model, const std::string& id, double reward = 0) {
    Call call;
    call.begin(kind, model);
    call.request.id = id;
    call.feedback.reward = reward;
    now.steady += Duration(1);
    node.serve({&call, 1}, now);
    store->write(node.take_writes());
    return !call.refusal && !call.duplicate;
  }

  LogJoin join(std::size_t block) {
    return {*store, node.log(), {.model = "kept"}, node.uptime(), block};
  }

  JoinFolder folder;
  std::unique_ptr<Store> store = open_rocks_store(folder.path);
  MemorySpoolFile spool;
  Now now{};
  Node node;
};

LogJoin::Visit collect_into(Joined& all) {
  return [&all](const JoinedDecision& joined) {
    REQUIRE(all.emplace(joined.call.request.id, std::pair(joined.fate, joined.reward)).second);
  };
}

TEST_CASE("each reward meets its decision, however late it is and however small the block") {
  JoinRig rig;
  Joined expected;
  std::map<std::string, Duration> decided_at;
  for (std::uint64_t i = 0; i < 600; ++i) {
    const std::string id = std::to_string(i);
    rig.send(Call::Kind::decide, "other", id);
    rig.send(Call::Kind::decide, "kept", id);
    decided_at[id] = rig.now.steady;
    const std::string earlier = std::to_string(i - random_at(1, i) % 100);
    const double reward = unit_interval(random_at(2, i));
    rig.send(Call::Kind::reward, "other", id, 1);
    if (rig.send(Call::Kind::reward, "kept", earlier, reward)) {
      expected[earlier] = {Fate::rewarded, reward};
    }
  }
  REQUIRE(expected.size() > 100);
  for (const auto& [id, time] : decided_at) {
    const bool open = time + Duration(200) > rig.now.steady;
    expected.try_emplace(id, open ? Fate::pending : Fate::defaulted, 0);
  }

  LogJoin join = rig.join(GENERATE(1, 7, 100, 10'000));
  rig.send(Call::Kind::decide, "kept", "made after the export began");
  Joined found;
  while (join.step(collect_into(found))) {
  }
  CHECK(found == expected);
  CHECK(join.missed_bytes() == 0);
}

TEST_CASE("an export goes on from what is left when the journal is trimmed beneath it") {
  JoinRig rig({.log_bytes = std::size_t{1} << 20});
  int made = 0;
  const auto play = [&] {
    const std::string id = std::to_string(made++);
    REQUIRE(
        (rig.send(Call::Kind::decide, "kept", id) && rig.send(Call::Kind::reward, "kept", id, 1)));
  };
  while (rig.node.log().journal().start() == 0) play();
  const std::string last = std::to_string(made - 1);

  LogJoin join = rig.join(GENERATE(50, 10'000));
  Joined found;
  for (int steps = GENERATE(1, 4); steps > 0; --steps) join.step(collect_into(found));
  for (const auto start = rig.node.log().journal().start();
       rig.node.log().journal().start() == start;) {
    play();
  }
  while (join.step(collect_into(found))) {
  }

  CHECK(join.missed_bytes() > 0);
  CHECK(found.contains(last));
  CHECK(std::ranges::all_of(found, [](const auto& entry) { return entry.second.second == 1; }));
}

}  // namespace
}  // namespace fedbandit
