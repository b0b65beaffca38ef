#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "storage/disk.h"

namespace fedbandit {

// Group commit. A thread writes all that has been submitted as one batch, and syncs it if anyone
// waits for that. A batch that fails is tried again until it succeeds: memory is already ahead of
// it, and the disk must catch up without a gap.
class Committer final : public Disk {
 public:
  // Runs a task on the caller's thread. It is called from the other one.
  using Post = std::function<void(std::function<void()>)>;

  Committer(Store& store, Post post);
  // Abandons what is not yet done.
  ~Committer() override;

  void submit(WriteBatch batch) override;
  void after(Durability durability, Done done) override;

  [[nodiscard]] Fault fault() const override;
  [[nodiscard]] std::uint64_t failures() const;
  [[nodiscard]] std::size_t unwritten_bytes() const override;

 private:
  struct Waiter {
    std::uint64_t batches;
    Done done;
  };
  struct Stage {
    std::uint64_t batches = 0;  // How many have come this far.
    std::deque<Waiter> waiters;
  };
  using Lock = std::unique_lock<std::mutex>;

  void work();
  [[nodiscard]] bool wants_sync() const { return fault_ || !synced_.waiters.empty(); }
  void gather(Lock& lock);
  bool write_queued(Lock& lock);
  void sync_written(Lock& lock);
  bool attempt(Lock& lock, const std::function<void()>& operation);
  void release(Stage& stage);

  Store& store_;
  Post post_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  WriteBatch queued_;
  WriteBatch writing_;  // Only the thread touches it.
  std::size_t unwritten_bytes_ = 0;
  std::chrono::nanoseconds last_sync_{};  // How long it took.
  int gatherings_due_ = 0;
  std::uint64_t submitted_ = 0;
  Stage written_;
  Stage synced_;
  Fault fault_;
  std::uint64_t failures_ = 0;
  bool stopping_ = false;
  std::jthread thread_{[this] { work(); }};
};

}  // namespace fedbandit
