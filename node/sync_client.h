#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "learner/merge/merge_schedule.h"
#include "node/node.h"
#include "service/checkpoint_manager.h"
#include "storage/disk.h"

namespace fedbandit {

struct UplinkStatus {
  enum class State : std::uint8_t { connecting, merging, offline, estranged, refused };

  std::string coordinator;
  State state = State::connecting;
  std::string problem;
  std::optional<Now> last_merge;
  std::uint64_t merges = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

std::string_view name_of(UplinkStatus::State state);

// A node's merges, one at a time: when each starts, what must be on disk first, and what comes of
// it. Owns no socket, clock or thread. Each begin_merge() is followed by take_reply() or fail().
class SyncClient {
 public:
  // Is given the request to send, unless the disk has failed.
  using Send = std::function<void(const Disk::Fault& fault, std::string request)>;

  SyncClient(Node& node, CheckpointManager& checkpoints, Disk& disk, std::string coordinator);

  [[nodiscard]] bool exchanging() const { return exchanging_; }
  [[nodiscard]] bool due(Duration now) const {
    return !exchanging_ && schedule_.due(now, node_.replica().urgent());
  }
  [[nodiscard]] Duration deadline() const { return schedule_.deadline(); }
  [[nodiscard]] const UplinkStatus& status() const { return status_; }

  void begin_merge(Send send);
  void take_reply(std::string_view message, Now now);
  void fail(const Refusal& refusal, Now now);

 private:
  void finish_merge(MergeReply reply, Now now);
  void go_on_alone(UplinkStatus::State state, const std::string& problem, Now now);

  Node& node_;
  CheckpointManager& checkpoints_;
  Disk& disk_;
  MergeSchedule schedule_;
  UplinkStatus status_;
  bool exchanging_ = false;
};

}  // namespace fedbandit
