#include "storage/committer.h"

#include <spdlog/spdlog.h>

#include <chrono>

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
  queue_.push_back(std::move(batch));
  ++submitted_;
  const bool startable = can_write();
  lock.unlock();
  if (startable) wake_.notify_one();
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
  if (can_sync()) wake_.notify_one();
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
    wake_.wait(lock, [this] { return stopping_ || can_sync() || can_write(); });
    if (stopping_) return;
    if (!can_sync()) {
      write_next(lock);
      continue;
    }
    if (can_write()) wake_.notify_one();
    sync_written(lock);
  }
}

bool Committer::can_sync() const {
  if (synced_.busy) return false;
  if (fault_) return queue_.empty();
  return !synced_.waiters.empty() && synced_.waiters.front().batches <= written_.batches;
}

void Committer::write_next(Lock& lock) {
  const WriteBatch& batch = queue_.front();
  if (!attempt(lock, written_, [&] { store_.write(batch); })) return;
  unwritten_bytes_ -= batch.bytes();
  queue_.pop_front();
  ++written_.batches;
  release(written_);
}

void Committer::sync_written(Lock& lock) {
  const std::uint64_t covered = written_.batches;
  if (!attempt(lock, synced_, [this] { store_.sync(); })) return;
  synced_.batches = covered;
  release(synced_);
  if (fault_ && covered == submitted_) {
    spdlog::info("storage works again");
    fault_.reset();
  }
}

bool Committer::attempt(Lock& lock, Stage& stage, const std::function<void()>& operation) {
  stage.busy = true;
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
  stage.busy = false;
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
