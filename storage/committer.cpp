#include "storage/committer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace fedbandit {

Committer::Committer(Store& store, Post post) : store_(store), post_(std::move(post)) {}

Committer::~Committer() {
  const Lock lock(mutex_);
  stopping_ = true;
  wake_.notify_all();
}

void Committer::submit(WriteBatch batch) {
  if (batch.empty()) return;
  Lock lock(mutex_);
  unwritten_bytes_ += batch.bytes();
  queued_.append(std::move(batch));
  ++submitted_;
  lock.unlock();
  wake_.notify_one();
}

void Committer::after(Durability durability, Done done) {
  Stage& stage = durability == Durability::written ? written_ : synced_;
  Lock lock(mutex_);
  if (fault_ || stage.batches == submitted_) {
    const Fault fault = fault_;
    lock.unlock();
    return done(fault);
  }
  stage.waiters.push_back({submitted_, std::move(done)});
  lock.unlock();
  wake_.notify_one();
}

Committer::Fault Committer::fault() const {
  const Lock lock(mutex_);
  return fault_;
}

std::uint64_t Committer::failures() const {
  const Lock lock(mutex_);
  return failures_;
}

std::size_t Committer::unwritten_bytes() const {
  const Lock lock(mutex_);
  return unwritten_bytes_;
}

void Committer::work() {
  Lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !queued_.empty() || wants_sync(); });
    if (stopping_) return;
    if (gatherings_due_ > 0 && !synced_.waiters.empty()) gather(lock);
    if (write_queued(lock) && wants_sync()) sync_written(lock);
  }
}

// A sync costs as much CPU as dozens of requests. Where writes have lately just missed one, more
// are likely on their way, and can share the next.
void Committer::gather(Lock& lock) {
  constexpr std::chrono::microseconds kLongest{250};
  lock.unlock();
  std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(last_sync_, kLongest));
  lock.lock();
}

bool Committer::write_queued(Lock& lock) {
  writing_.append(std::exchange(queued_, {}));
  if (writing_.empty()) return true;
  const std::uint64_t covered = submitted_;
  const std::size_t bytes = writing_.bytes();
  const bool written = attempt(lock, [this] {
    store_.write(writing_);
    writing_ = {};
  });
  if (!written) return false;
  unwritten_bytes_ -= bytes;
  written_.batches = covered;
  release(written_);
  return true;
}

void Committer::sync_written(Lock& lock) {
  const std::uint64_t covered = written_.batches;
  const auto began = std::chrono::steady_clock::now();
  if (!attempt(lock, [this] { store_.sync(); })) return;
  last_sync_ = std::chrono::steady_clock::now() - began;
  synced_.batches = covered;
  release(synced_);
  constexpr int kGatheringsAfterMiss = 2;
  gatherings_due_ =
      synced_.waiters.empty() ? std::max(gatherings_due_ - 1, 0) : kGatheringsAfterMiss;
  if (fault_ && covered == submitted_) {
    spdlog::info("storage works again");
    fault_.reset();
  }
}

bool Committer::attempt(Lock& lock, const std::function<void()>& operation) {
  lock.unlock();
  Fault failure;
  try {
    operation();
  } catch (const Error& error) {
    failure = {Code::unavailable, std::string(error.what()) + "; free some disk space, then retry"};
  }
  lock.lock();
  if (failure) {
    if (!fault_) spdlog::error("refusing writes: {}", failure->message);
    fault_ = failure;
    ++failures_;
    release(written_);
    release(synced_);
    wake_.wait_for(lock, std::chrono::milliseconds(250), [this] { return stopping_; });
  }
  return !failure;
}

void Committer::release(Stage& stage) {
  std::vector<Done> ready;
  while (!stage.waiters.empty() && (fault_ || stage.waiters.front().batches <= stage.batches)) {
    ready.push_back(std::move(stage.waiters.front().done));
    stage.waiters.pop_front();
  }
  if (ready.empty()) return;
  post_([ready = std::move(ready), fault = fault_] {
    for (const Done& done : ready) done(fault);
  });
}

}  // namespace fedbandit
