#include "node/dispatcher.h"

#include <algorithm>
#include <utility>

#include "node/durable.h"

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
    serve_durably(node_, server_.committer, batch, Now::read());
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
  const auto time = [&](Call::Kind kind, Latencies& latencies) {
    const auto is_timed = [kind](const Call& call) { return call.kind == kind && !call.refusal; };
    const auto first = std::ranges::find_if(batch, is_timed);
    if (first == batch.end()) return;
    const std::uint64_t count = std::count_if(first, batch.end(), is_timed);
    release({first, 1}, [&latencies, count, began = batch_began_](const auto&) {
      latencies.observe(std::chrono::steady_clock::now() - began, count);
    });
  };
  time(Call::Kind::decide, decide_latencies_);
  time(Call::Kind::reward, reward_latencies_);
}

Committer::Fault Dispatcher::obstacle() const {
  if (server_.committer.unwritten_bytes() > kMostUnwrittenBytes) {
    return Refusal{Code::too_many, "the disk is not keeping up with the requests; retry later"};
  }
  return server_.committer.fault();
}

void Dispatcher::release(std::span<const Call> calls, Committer::Done done) {
  when_answerable(node_, server_.committer, calls, std::move(done));
}

}  // namespace fedbandit
