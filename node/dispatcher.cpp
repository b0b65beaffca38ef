#include "node/dispatcher.h"

#include <algorithm>
#include <utility>

namespace fedbandit {
namespace {

constexpr std::size_t kMostUnwrittenBytes = std::size_t{256} << 20;
// Calls keep their memory for reuse, unless a request was as large as this.
constexpr std::size_t kOutsizedBytes = std::size_t{1} << 20;

}  // namespace

Dispatcher::Dispatcher(Server& server, Node& node, Task after_batch)
    : server_(server), node_(node), after_batch_(std::move(after_batch)), calls_(kLargestRun) {}

std::span<Call> Dispatcher::reserve(std::size_t count, std::size_t bytes) {
  if (queued_ + count > calls_.size() || outsized_) serve();
  if (queued_ == 0) batch_began_ = std::chrono::steady_clock::now();
  outsized_ = bytes >= kOutsizedBytes;
  reserved_ = count;
  return {calls_.data() + queued_, count};
}

void Dispatcher::enqueue(Served served) {
  runs_.push_back({reserved_, std::move(served)});
  queued_ += reserved_;
  if (std::exchange(scheduled_, true)) return;
  server_.loop.defer([this] {
    scheduled_ = false;
    serve();
  });
}

void Dispatcher::serve() {
  const std::span<Call> batch(calls_.data(), std::exchange(queued_, 0));
  if (const auto refusal = obstacle()) {
    for (Call& call : batch) {
      if (call.kind != Call::Kind::none) call.refusal = refusal;
    }
  } else {
    node_.serve(batch, Now::read());
    server_.committer.submit(node_.take_writes(server_.committer.unwritten_bytes()));
  }
  std::span<const Call> rest = batch;
  for (const Run& run : runs_) {
    run.served(rest.first(run.count));
    rest = rest.subspan(run.count);
  }
  runs_.clear();
  time_answers(batch);
  if (std::exchange(outsized_, false)) calls_ = std::vector<Call>(kLargestRun);
  after_batch_();
}

void Dispatcher::time_answers(std::span<const Call> batch) {
  const auto time = [&](Call::Kind kind, Durability durability, Latencies& latencies) {
    const std::uint64_t count = std::ranges::count_if(
        batch, [kind](const Call& call) { return call.kind == kind && !call.refusal; });
    if (count == 0) return;
    server_.committer.after(durability, [&latencies, count, began = batch_began_](const auto&) {
      latencies.observe(std::chrono::steady_clock::now() - began, count);
    });
  };
  time(Call::Kind::decide, Durability::written, decide_latencies_);
  time(Call::Kind::reward, Durability::synced, reward_latencies_);
}

Committer::Fault Dispatcher::obstacle() const {
  if (server_.committer.unwritten_bytes() > kMostUnwrittenBytes) {
    return Refusal{Code::too_many, "the disk is not keeping up with the requests; retry later"};
  }
  return server_.committer.fault();
}

void Dispatcher::release(std::span<const Call> calls, Committer::Done done) {
  if (std::ranges::all_of(calls, [](const Call& call) { return call.refusal.has_value(); })) {
    return done(std::nullopt);
  }
  const bool sync = std::ranges::any_of(calls, &Call::needs_sync);
  server_.committer.after(sync ? Durability::synced : Durability::written, std::move(done));
}

}  // namespace fedbandit
