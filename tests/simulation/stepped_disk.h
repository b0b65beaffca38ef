#pragma once

#include <deque>
#include <string>
#include <utility>

#include "storage/disk.h"

namespace fedbandit {

// A disk that writes and syncs only when it is told to, so that a crash can fall anywhere.
class SteppedDisk final : public Disk {
 public:
  explicit SteppedDisk(Store& store) : store_(store) {}

  void submit(WriteBatch batch) override {
    if (batch.empty()) return;
    queue_.push_back(std::move(batch));
    ++submitted_;
  }

  void after(Durability durability, Done done) override {
    Stage& stage = durability == Durability::written ? written_ : synced_;
    if (fault_ || stage.batches == submitted_) return done(fault_);
    stage.waiters.emplace_back(submitted_, std::move(done));
  }

  [[nodiscard]] Fault fault() const override { return fault_; }

  [[nodiscard]] std::size_t unwritten_bytes() const override {
    std::size_t bytes = 0;
    for (const WriteBatch& batch : queue_) bytes += batch.bytes();
    return bytes;
  }

  [[nodiscard]] std::uint64_t submitted() const { return submitted_; }
  [[nodiscard]] bool has_unwritten() const { return !queue_.empty(); }
  // The unwritten batch that has this many after it.
  [[nodiscard]] WriteBatch& newest(std::size_t but) { return queue_.at(queue_.size() - 1 - but); }

  void set_full(bool full) { full_ = full; }

  void write_one() {
    if (queue_.empty() || fails()) return;
    store_.write(queue_.front());
    queue_.pop_front();
    ++written_.batches;
    release(written_);
  }

  void sync() {
    if (fails()) return;
    store_.sync();
    synced_.batches = written_.batches;
    if (queue_.empty()) fault_.reset();
    release(synced_);
  }

 private:
  struct Stage {
    std::uint64_t batches = 0;
    std::deque<std::pair<std::uint64_t, Done>> waiters;
  };

  bool fails() {
    if (!full_) return false;
    fault_ = {Code::unavailable, "the disk is full"};
    release(written_);
    release(synced_);
    return true;
  }

  void release(Stage& stage) {
    while (!stage.waiters.empty() && (fault_ || stage.waiters.front().first <= stage.batches)) {
      const Done done = std::move(stage.waiters.front().second);
      stage.waiters.pop_front();
      done(fault_);
    }
  }

  Store& store_;
  std::deque<WriteBatch> queue_;
  std::uint64_t submitted_ = 0;
  Stage written_;
  Stage synced_;
  bool full_ = false;
  Fault fault_;
};

}  // namespace fedbandit
