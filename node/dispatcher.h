#pragma once

#include <functional>
#include <span>
#include <vector>

#include "node/node.h"
#include "service/metrics.h"
#include "service/server.h"

namespace fedbandit {

// Gathers the calls that arrive in one turn of the loop, from every connection, and serves them as
// one batch with one write. It never waits for more.
class Dispatcher {
 public:
  static constexpr std::size_t kLargestRun = 256;

  // The calls are valid only in here. Their answers may be sent once release() says so.
  using Served = std::function<void(std::span<const Call> calls)>;

  // `after_batch` runs once the batch's writes are submitted.
  Dispatcher(Server& server, Node& node, Task after_batch);

  // Calls to fill in, up to kLargestRun, which count only if enqueue() follows. `bytes` is the
  // size of their source.
  std::span<Call> reserve(std::size_t count, std::size_t bytes);
  void enqueue(Served served);

  void release(std::span<const Call> calls, Committer::Done done);

  [[nodiscard]] const Latencies& decide_latencies() const { return decide_latencies_; }
  [[nodiscard]] const Latencies& reward_latencies() const { return reward_latencies_; }

 private:
  struct Run {
    std::size_t count;
    Served served;
  };

  void serve();
  void time_answers(std::span<const Call> batch);
  [[nodiscard]] Committer::Fault obstacle() const;

  Server& server_;
  Node& node_;
  Task after_batch_;
  std::vector<Call> calls_;
  std::vector<Run> runs_;
  std::size_t queued_ = 0;
  std::size_t reserved_ = 0;
  bool scheduled_ = false;
  bool outsized_ = false;
  std::chrono::steady_clock::time_point batch_began_;
  Latencies decide_latencies_;
  Latencies reward_latencies_;
};

}  // namespace fedbandit
