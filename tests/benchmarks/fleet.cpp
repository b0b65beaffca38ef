// Stands in for many busy nodes. Each has its own key and connection, and merges once a second what
// a real model learnt from a file. Prints "joined" when all are in, and then the result as JSON.

#include <algorithm>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <format>
#include <print>
#include <random>
#include <variant>

#include "cli/events/event_source.h"
#include "common/net/link_client.h"
#include "common/wire/merge_codec.h"
#include "learner/config/config.h"
#include "learner/exp4/model.h"

namespace fedbandit {
namespace {

constexpr Duration kInterval = std::chrono::seconds(1);

struct Options {
  EventFile file;
  std::string config;
  std::string coordinator;
  std::string join_token_file;
  std::string keys;
  std::uint64_t nodes = 100;
  std::uint64_t rounds = 5;
};

Delta learn(const Options& options) {
  const Definition definition = load_config(options.config).models.front();
  LocalStatistics statistics;
  Model model(definition, statistics);
  const auto source = open_events(options.file);
  for (Event event; source->next(event);) {
    Query query;
    Decision decision;
    model.prepare(event.request, query);
    model.decide(std::array<const Query*, 1>{&query}, std::array{random_at(1, event.line)},
                 std::array{&decision});
    model.count_settled(query, decision,
                        {.reward = event.reward_of(query.action(decision.action).id)});
  }
  return {.models = {{definition->name(), {.statistics = seal(statistics)}}}};
}

class Fleet {
 public:
  explicit Fleet(const Options& options) : options_(options), learning_(learn(options)) {}

  void run() {
    join_next();
    loop_.run();
    const auto merges = static_cast<double>(options_.nodes * options_.rounds);
    std::print(R"({{"merges":{},"seconds":{},"bytes_up":{},"bytes_down":{}}})"
               "\n",
               merges, std::chrono::duration<double>(Now::read().steady - start_).count(),
               static_cast<double>(bytes_up_) / merges, static_cast<double>(bytes_down_) / merges);
    std::fflush(stdout);
  }

 private:
  struct Member {
    Member(EventLoop& loop, LinkClientSettings settings)
        : link(loop, std::move(settings)), timer(loop) {}

    LinkClient link;
    Timer timer;
    Duration offset{};
    std::uint64_t origin = std::mt19937_64(std::random_device()())();
    std::uint64_t sequence = 0;
    LedgerPosition seen;
  };

  void join_next() {
    if (members_.size() == options_.nodes) return begin_rounds();
    const std::string name = std::format("node{}", members_.size());
    const std::filesystem::path keys = options_.keys;
    const Duration offset = kInterval * members_.size() / options_.nodes;
    Member& member = members_.emplace_back(
        loop_, LinkClientSettings{.coordinator = Address::parse(options_.coordinator),
                                  .identity = Identity::load_or_create(keys / name),
                                  .join_token_file = options_.join_token_file,
                                  .pin_file = keys / "pin"});
    member.offset = offset;
    exchange(member, {.introduction = Introduction{name}}, [this] { join_next(); });
  }

  void begin_rounds() {
    std::println("joined");
    std::fflush(stdout);
    bytes_up_ = bytes_down_ = 0;
    start_ = Now::read().steady;
    for (Member& member : members_) schedule(member);
  }

  void schedule(Member& member) {
    if (member.sequence == options_.rounds) {
      if (++finished_ == members_.size()) loop_.stop();
      return;
    }
    const Duration due = start_ + member.offset + kInterval * static_cast<int>(member.sequence);
    member.timer.start(std::max(Duration::zero(), due - Now::read().steady), [this, &member] {
      auto delta = std::make_shared<Delta>(member.origin, ++member.sequence, learning_.models);
      exchange(member, {.exchange = member.sequence, .seen = member.seen, .deltas = {delta}},
               [this, &member] { schedule(member); });
    });
  }

  void exchange(Member& member, const MergeRequest& request, Task then) {
    std::string message = encode(request);
    bytes_up_ += message.size();
    member.link.exchange(std::move(message),
                         [this, &member, then = std::move(then)](const LinkOutcome& outcome) {
                           on_reply(member, outcome);
                           then();
                         });
  }

  void on_reply(Member& member, const LinkOutcome& outcome) {
    if (!outcome) throw Error(outcome.error().message);
    const std::string_view message = bytes_of(*outcome);
    const MergeReply reply = decode_merge_reply(message);
    if (reply.verdict != Verdict::merged) throw Error(reply.reason);
    bytes_down_ += message.size();
    member.seen = reply.changes.position;
    for (const auto& [name, change] : reply.changes.models) {
      learning_.models.at(name).epoch = change.epoch;
    }
  }

  Options options_;
  Delta learning_;
  EventLoop loop_;
  std::deque<Member> members_;
  Duration start_{};
  std::size_t finished_ = 0;
  std::size_t bytes_up_ = 0;
  std::size_t bytes_down_ = 0;
};

void add_options(Command program, Options& options) {
  add_event_file_options(program, options.file);
  program.option("--config", options.config, "FILE", "The coordinator's, with one model")
      .required();
  program.option("--coordinator", options.coordinator, "ADDR", "Its link port").required();
  program.option("--join-token-file", options.join_token_file, "FILE", "Its token").required();
  program.option("--keys", options.keys, "DIR", "Where to keep the nodes' keys").required();
  program.option("--nodes", options.nodes, "N", "How many nodes").between(1, 10'000);
  program.option("--rounds", options.rounds, "N", "Merges by each node").between(1, 1'000);
  program.on_run([&options] { Fleet(options).run(); });
}

}  // namespace
}  // namespace fedbandit

int main(int argc, char** argv) {
  using namespace fedbandit;
  Options options;
  return run_command_line(argc, argv, "", [&](Command program) { add_options(program, options); });
}
