#pragma once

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

// Group commit. One thread writes batches in order and another syncs, so whoever needs only a write
// never waits for a sync. A batch that fails is tried again until it succeeds: memory is already
// ahead of it, and the disk must catch up without a gap.
class Committer final : public Disk {
 public:
  // Runs a task on the caller's thread. It is called from the others.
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
    bool busy = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  // Either thread does either job. The one that wrote a batch goes on to sync it, which saves
  // waking the other.
  void work();
  [[nodiscard]] bool can_write() const { return !written_.busy && !queue_.empty(); }
  [[nodiscard]] bool can_sync() const;
  void write_next(Lock& lock);
  void sync_written(Lock& lock);
  bool attempt(Lock& lock, Stage& stage, const std::function<void()>& operation);
  void release(Stage& stage);

  Store& store_;
  Post post_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<WriteBatch> queue_;
  std::size_t unwritten_bytes_ = 0;
  std::uint64_t submitted_ = 0;
  Stage written_;
  Stage synced_;
  Fault fault_;
  std::uint64_t failures_ = 0;
  bool stopping_ = false;
  std::jthread first_{[this] { work(); }};
  std::jthread second_{[this] { work(); }};
};

}  // namespace fedbandit
