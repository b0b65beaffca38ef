#include "node/pending_table.h"

#include <algorithm>

#include "common/base/hash.h"
#include "node/decision_id.h"

namespace fedbandit {

std::optional<std::uint64_t> PendingTable::find(std::string_view id) const {
  const std::uint64_t id_hash = hash(id);
  const Serials& named = named_[shard(id_hash)];
  if (const auto found = named.find(id_hash); found != named.end()) return found->second;
  const auto generated = GeneratedId::parse(id);
  if (generated && generated->serial >= first_ && generated->serial < next_serial() &&
      at(generated->serial).id_hash == id_hash) {
    return generated->serial;
  }
  return std::nullopt;
}

PendingTable::Standing PendingTable::standing(std::uint64_t serial, Duration now) const {
  if (serial < void_before_) return Standing::voided;
  return at(serial).deadline_ms <= now.count() ? Standing::expired : Standing::open;
}

void PendingTable::add(std::string_view id, std::uint64_t position, Duration deadline,
                       bool deferred) {
  const std::uint64_t serial = next_serial();
  const std::uint64_t id_hash = hash(id);
  const auto generated = GeneratedId::parse(id);
  const bool named = !generated || generated->serial != serial;
  if (named) named_[shard(id_hash)][id_hash] = serial;
  entries_.push_back({id_hash, position, deadline.count(), false, deferred, named});
  awaiting_ += is_awaited(serial) ? 1 : 0;
}

void PendingTable::settle(std::uint64_t serial, std::uint64_t position) {
  awaiting_ -= is_awaited(serial) ? 1 : 0;
  entries_[serial - first_].settled = true;
  if (at(serial).deferred) held_rewards_[serial] = position;
}

void PendingTable::activate(std::uint64_t serial) {
  entries_[serial - first_].deferred = false;
  held_rewards_.erase(serial);
}

std::optional<std::uint64_t> PendingTable::held_reward(std::uint64_t serial) const {
  const auto held = held_rewards_.find(serial);
  return held == held_rewards_.end() ? std::nullopt : std::optional(held->second);
}

void PendingTable::void_all() {
  void_before_ = next_serial();
  awaiting_ = 0;
}

void PendingTable::advance(Duration now, Duration grace) {
  while (expired_before_ < next_serial() && at(expired_before_).deadline_ms <= now.count()) {
    expire_next();
  }
  while (!entries_.empty() && entries_.front().deadline_ms <= (now - grace).count()) pop();
}

bool PendingTable::forget_oldest(Duration now) {
  const Entry& oldest = entries_.front();
  if (standing(first_, now) == Standing::open && (!oldest.settled || oldest.deferred)) return false;
  pop();
  return true;
}

bool PendingTable::is_awaited(std::uint64_t serial) const {
  return serial >= std::max(expired_before_, void_before_) && !at(serial).settled;
}

void PendingTable::expire_next() {
  awaiting_ -= is_awaited(expired_before_) ? 1 : 0;
  ++expired_before_;
}

void PendingTable::pop() {
  if (expired_before_ == first_) expire_next();
  const Entry& oldest = entries_.front();
  if (oldest.named) {
    // The id may since have been used again.
    Serials& named = named_[shard(oldest.id_hash)];
    const auto found = named.find(oldest.id_hash);
    if (found != named.end() && found->second == first_) named.erase(found);
  }
  if (oldest.deferred) held_rewards_.erase(first_);
  entries_.pop_front();
  ++first_;
}

}  // namespace fedbandit
