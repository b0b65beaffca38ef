#pragma once

#include <optional>
#include <string>

#include "node/durable.h"
#include "service/model_host.h"

namespace fedbandit {

// A node's models, as checkpoints and admins see them.
class NodeHost final : public ModelHost {
 public:
  NodeHost(Node& node, Disk& disk, std::optional<std::string> coordinator)
      : node_(node), disk_(disk), coordinator_(std::move(coordinator)) {}

  [[nodiscard]] const ModelSet& models() const override { return node_.replica().models(); }
  [[nodiscard]] std::uint64_t revision() const override {
    return node_.log().journal().end() + node_.replica().sync_state().seen.version + edits_;
  }
  [[nodiscard]] std::optional<std::string> follows() const override { return coordinator_; }

  void define(const Definition& definition) override {
    edit([&](Replica& replica) { replica.define(definition); });
  }
  void remove(const std::string& model) override {
    edit([&](Replica& replica) { replica.remove(model); });
  }
  void drop_blocks(const std::string& model, const BlockNames& blocks) override {
    edit([&](Replica& replica) { replica.drop_blocks(model, blocks); });
  }
  void restore(const Definition& definition, SufficientStatistics statistics) override {
    edit([&](Replica& replica) { replica.restore(definition, statistics); });
  }
  void commit(WriteBatch batch) override { commit_node(node_, disk_, std::move(batch)); }

 private:
  template <class Change>
  void edit(Change change) {
    node_.update(change);
    ++edits_;
  }

  Node& node_;
  Disk& disk_;
  std::optional<std::string> coordinator_;
  std::uint64_t edits_ = 0;
};

}  // namespace fedbandit
