#pragma once

#include <string>

#include "common/net/link_client.h"
#include "node/sync_client.h"
#include "service/server.h"

namespace fedbandit {

// Carries a node's merges to the coordinator and back, in the background. It moves bytes and time:
// every decision is SyncClient's.
class Uplink {
 public:
  Uplink(Server& server, Node& node, CheckpointManager& checkpoints,
         const std::string& coordinator);

  // Starts a merge if one is due. Cheap enough to call after every batch.
  void poll();
  // Hands over all that the node has learnt, or gives up soon, then calls `done`.
  void finish(Task done);

  [[nodiscard]] const UplinkStatus& status() const { return client_.status(); }

 private:
  void begin_merge();
  void on_outcome(const LinkOutcome& outcome);

  const Node& node_;
  LinkClient link_;
  SyncClient client_;
  Timer timer_;

  Task finished_;
  Timer finish_deadline_;
  bool final_merge_ = false;
};

}  // namespace fedbandit
