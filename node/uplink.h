#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/net/link_client.h"
#include "node/merge_schedule.h"
#include "node/node.h"
#include "service/custodian.h"
#include "service/server.h"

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

// Carries a node's merges to the coordinator and back, in the background. It moves bytes and time:
// what is sent is up to Replica, and when to MergeSchedule.
class Uplink {
 public:
  Uplink(Server& server, Node& node, Custodian& custodian, const std::string& coordinator);

  // Starts a merge if one is due. Cheap enough to call after every batch.
  void poll();
  // Hands over all that the node has learnt, or gives up soon, then calls `done`.
  void finish(Task done);

  [[nodiscard]] const UplinkStatus& status() const { return status_; }

 private:
  void begin_merge();
  void on_outcome(const LinkOutcome& outcome);
  void take_reply(MergeReply reply);
  void fail(UplinkStatus::State state, const std::string& problem);
  void wait_for_next();

  Server& server_;
  Node& node_;
  Custodian& custodian_;
  LinkClient link_;
  MergeSchedule schedule_;
  Timer timer_;
  UplinkStatus status_;
  bool exchanging_ = false;

  Task finished_;
  Timer finish_deadline_;
  bool final_merge_ = false;
};

}  // namespace fedbandit
