#pragma once

#include <cstdint>

#include "common/base/time.h"

namespace fedbandit {

// Decides when a node merges. Owns no socket, clock or thread: the caller supplies time.
class MergeSchedule {
 public:
  // The seed spreads out the retries of nodes that lost their coordinator at the same moment.
  explicit MergeSchedule(std::uint64_t seed) : seed_(seed) {}

  // `urgent` brings a merge forward, but never cuts a back-off short.
  [[nodiscard]] bool due(Duration now, bool urgent) const {
    return now >= deadline_ || (urgent && failures_ == 0);
  }
  [[nodiscard]] Duration deadline() const { return deadline_; }

  void on_success(Duration now, Duration interval);
  void on_failure(Duration now);

 private:
  std::uint64_t seed_;
  Duration deadline_ = Duration::min();
  std::uint64_t failures_ = 0;
};

}  // namespace fedbandit
