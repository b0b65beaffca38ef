#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "service/history.h"
#include "service/model_host.h"
#include "service/server.h"

namespace fedbandit {

// Feeds a host's models to their history about once a second, while they change. It reads one
// model in a turn of the loop, and slows down to stay within a hundredth of the loop's time.
class Sampler {
 public:
  Sampler(Server& server, const ModelHost& host);

  [[nodiscard]] const History& history() const { return history_; }

 private:
  void begin_round();
  void continue_round();
  void sample(const std::string& name, const LocalModel& local);

  Server& server_;
  const ModelHost& host_;
  History history_;
  Timer timer_;
  std::optional<std::uint64_t> sampled_revision_;
  ByName<std::uint64_t> incarnations_;

  WallTime round_time_ = Now::read().wall;
  WallTime last_round_time_;
  std::vector<std::string> unsampled_;
  std::chrono::nanoseconds spent_{};
  WriteBatch batch_;
};

}  // namespace fedbandit
