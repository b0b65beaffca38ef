#include "storage/committer.h"

#include <spdlog/spdlog.h>

#include <chrono>

namespace fedbandit {

Committer::Committer(Store& store, Post post)
    : store_(store),
      post_(std::move(post)),
      writer_([this] { write_loop(); }),
      syncer_([this] { sync_loop(); }) {}

Committer::~Committer() {
  const Lock lock(mutex_);
  stopping_ = true;
  written_.wake.notify_one();
  synced_.wake.notify_one();
}

void Committer::submit(WriteBatch batch) {
  if (batch.empty()) return;
  Lock lock(mutex_);
  unwritten_bytes_ += batch.bytes();
  queue_.push_back(std::move(batch));
  ++submitted_;
  lock.unlock();
  written_.wake.notify_one();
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
  if (durability == Durability::synced && written_.batches == submitted_) synced_.wake.notify_one();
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

void Committer::write_loop() {
  Lock lock(mutex_);
  while (true) {
    written_.wake.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    const WriteBatch& batch = queue_.front();
    if (!attempt(lock, written_, [&] { store_.write(batch); })) continue;
    unwritten_bytes_ -= batch.bytes();
    queue_.pop_front();
    ++written_.batches;
    release(written_);
    if (fault_ || !synced_.waiters.empty()) synced_.wake.notify_one();
  }
}

void Committer::sync_loop() {
  const auto wanted = [this] {
    if (fault_) return queue_.empty();
    return !synced_.waiters.empty() && synced_.waiters.front().batches <= written_.batches;
  };
  Lock lock(mutex_);
  while (true) {
    synced_.wake.wait(lock, [&] { return stopping_ || wanted(); });
    if (stopping_) return;
    const std::uint64_t covered = written_.batches;
    if (!attempt(lock, synced_, [this] { store_.sync(); })) continue;
    synced_.batches = covered;
    release(synced_);
    if (fault_ && covered == submitted_) {
      spdlog::info("storage works again");
      fault_.reset();
    }
  }
}

bool Committer::attempt(Lock& lock, Stage& stage, const std::function<void()>& operation) {
  lock.unlock();
  try {
    operation();
    lock.lock();
    return true;
  } catch (const Error& error) {
    lock.lock();
    if (!fault_) spdlog::error("{}; refusing writes until it works again", error.what());
    fault_ = {Code::unavailable, std::string(error.what()) + "; free some disk space, then retry"};
  }
  ++failures_;
  release(written_);
  release(synced_);
  stage.wake.wait_for(lock, std::chrono::milliseconds(250), [this] { return stopping_; });
  return false;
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
