#pragma once

#include "coordinator/ledger_host.h"
#include "node/node_host.h"
#include "node/sync_client.h"
#include "service/model_admin.h"
#include "tests/simulation/stepped_disk.h"

// One run of a node and of a coordinator: the production cores, wired as the servers wire them.

namespace fedbandit {

struct NodeProcess {
  NodeProcess(Store& store, SpoolFile& spool, const Config& config, std::string name,
              std::uint64_t run, Now now)
      : disk(store),
        node(store, spool,
             {.name = std::move(name), .seed = run, .run = run, .limits = config.limits}, now),
        host(node, disk, "the coordinator"),
        checkpoints(host, store, config.checkpoint_keep),
        admin(host, checkpoints, config.name_expiry),
        sync_client(node, checkpoints, disk, "the coordinator") {
    if (!node.replica().joined()) admin.start(config, true);
  }

  [[nodiscard]] const ModelSet& models() const { return host.models(); }

  SteppedDisk disk;
  Node node;
  NodeHost host;
  CheckpointManager checkpoints;
  ModelAdmin admin;
  SyncClient sync_client;
};

struct CoordinatorProcess {
  CoordinatorProcess(Store& store, const Config& config, std::uint64_t run)
      : disk(store),
        stored(store, run, config.merge_interval, config.limits),
        members(store, config.merge_interval),
        handler(stored, members, disk, config.personalizer_model),
        host(stored, handler, [this] { return lagging; }),
        checkpoints(host, store, config.checkpoint_keep),
        admin(host, checkpoints, config.name_expiry) {
    admin.start(config, false);
  }

  [[nodiscard]] const ModelSet& models() const { return host.models(); }

  std::vector<std::string> lagging;
  SteppedDisk disk;
  StoredLedger stored;
  Membership members;
  MergeHandler handler;
  LedgerHost host;
  CheckpointManager checkpoints;
  ModelAdmin admin;
};

}  // namespace fedbandit
