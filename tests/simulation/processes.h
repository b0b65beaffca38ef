#pragma once

#include <utility>

#include "coordinator/merge_handler.h"
#include "node/durable.h"
#include "node/sync_client.h"
#include "tests/simulation/stepped_disk.h"

namespace fedbandit {

// One run of a node and of a coordinator: the production cores, wired as the servers wire them.

class NodeProcess final : public Host {
 public:
  NodeProcess(Store& store, SpoolFile& spool, const Config& config, std::string name,
              std::uint64_t run, Now now)
      : disk(store),
        node(store, spool,
             {.name = std::move(name), .seed = run, .run = run, .limits = config.limits}, now),
        custodian(*this, store, config),
        sync_client(node, custodian, disk, "the coordinator") {
    if (!node.replica().joined()) custodian.start(config, true);
  }

  [[nodiscard]] const ModelSet& models() const override { return node.replica().models(); }
  [[nodiscard]] std::uint64_t revision() const override { return node.log().journal().end(); }
  void describe(JsonWriter& /*status*/) const override {}
  void measure(Metrics& /*metrics*/) const override {}
  void define(const Definition& definition) override {
    node.update([&](Replica& replica) { replica.define(definition); });
  }
  void remove(const std::string& model) override {
    node.update([&](Replica& replica) { replica.remove(model); });
  }
  void drop_blocks(const std::string& model, const BlockNames& blocks) override {
    node.update([&](Replica& replica) { replica.drop_blocks(model, blocks); });
  }
  void restore(const Definition& definition, SufficientStatistics statistics) override {
    node.update([&](Replica& replica) { replica.restore(definition, statistics); });
  }
  void commit(WriteBatch batch) override { commit_node(node, disk, std::move(batch)); }

  SteppedDisk disk;
  Node node;
  Custodian custodian;
  SyncClient sync_client;
};

class CoordinatorProcess final : public Host {
 public:
  CoordinatorProcess(Store& store, const Config& config, std::uint64_t run)
      : disk(store),
        stored(store, run, config.merge_interval, config.limits),
        members(store, config.merge_interval),
        custodian(*this, store, config),
        handler(stored, members, disk) {
    custodian.start(config, false);
  }

  [[nodiscard]] const ModelSet& models() const override { return stored.models(); }
  [[nodiscard]] std::uint64_t revision() const override {
    return stored.ledger().position().version;
  }
  [[nodiscard]] std::vector<std::string> lagging_nodes() const override { return lagging; }
  void describe(JsonWriter& /*status*/) const override {}
  void measure(Metrics& /*metrics*/) const override {}
  void define(const Definition& definition) override { stored.ledger().define(definition); }
  void remove(const std::string& model) override { stored.ledger().remove(model); }
  void drop_blocks(const std::string& model, const BlockNames& blocks) override {
    stored.ledger().drop_blocks(model, blocks);
  }
  void restore(const Definition& definition, SufficientStatistics statistics) override {
    stored.ledger().restore(definition, std::move(statistics));
  }
  void refound() override { stored.ledger().refound(); }
  void commit(WriteBatch batch) override { handler.commit(std::move(batch)); }

  SteppedDisk disk;
  StoredLedger stored;
  Membership members;
  Custodian custodian;
  MergeHandler handler;
  std::vector<std::string> lagging;
};

}  // namespace fedbandit
