#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>

#include "common/base/time.h"

namespace fedbandit {

// The decisions of one model that a node remembers, oldest first. It holds only where each lies in
// the journal and how far it has come, so a million of them take tens of megabytes.
class PendingTable {
 public:
  struct Entry {
    std::uint64_t id_hash;
    std::uint64_t position;
    std::int64_t deadline_ms : 61;
    bool settled : 1;
    bool deferred : 1;
    bool named : 1;  // The caller chose the id.
  };

  enum class Standing : std::uint8_t { open, expired, voided };

  PendingTable() = default;
  PendingTable(std::uint64_t first_serial, std::uint64_t void_before)
      : first_(first_serial), expired_before_(first_serial), void_before_(void_before) {}

  [[nodiscard]] std::uint64_t first_serial() const { return first_; }
  [[nodiscard]] std::uint64_t next_serial() const { return first_ + entries_.size(); }
  [[nodiscard]] std::uint64_t void_before() const { return void_before_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  // How many can still be rewarded, as of the last advance().
  [[nodiscard]] std::size_t awaiting() const { return awaiting_; }

  [[nodiscard]] std::optional<std::uint64_t> find(std::string_view id) const;
  [[nodiscard]] const Entry& at(std::uint64_t serial) const { return entries_[serial - first_]; }
  [[nodiscard]] Standing standing(std::uint64_t serial, Duration now) const;
  // The position of a reward that came before its decision was activated.
  [[nodiscard]] std::optional<std::uint64_t> held_reward(std::uint64_t serial) const;

  // Gives the decision the next serial number.
  void add(std::string_view id, std::uint64_t position, Duration deadline, bool deferred);
  // `position` is that of the reward's record.
  void settle(std::uint64_t serial, std::uint64_t position);
  void activate(std::uint64_t serial);
  // No decision made so far may be learnt from any more.
  void void_all();

  // Closes the windows that have run out, and forgets those that closed more than `grace` ago.
  void advance(Duration now, Duration grace);
  // Forgets the oldest decision ahead of time, unless something may still be learnt from it.
  bool forget_oldest(Duration now);

 private:
  using Serials = boost::unordered_flat_map<std::uint64_t, std::uint64_t>;

  static std::size_t shard(std::uint64_t id_hash) { return id_hash % kShards; }
  [[nodiscard]] bool is_awaited(std::uint64_t serial) const;
  void expire_next();
  void pop();

  // Growing one small table does not stall serving, as growing one of millions would.
  static constexpr std::size_t kShards = 256;

  std::deque<Entry> entries_;
  std::array<Serials, kShards> named_;
  Serials held_rewards_;
  std::uint64_t first_ = 0;
  std::uint64_t expired_before_ = 0;
  std::uint64_t void_before_ = 0;
  std::size_t awaiting_ = 0;
};

}  // namespace fedbandit
