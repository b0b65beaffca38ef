#pragma once

#include <functional>
#include <string>
#include <vector>

#include "coordinator/merge_handler.h"
#include "service/model_host.h"

namespace fedbandit {

// The coordinator's models, as checkpoints and admins see them.
class LedgerHost final : public ModelHost {
 public:
  using Lagging = std::function<std::vector<std::string>()>;

  LedgerHost(StoredLedger& stored, MergeHandler& merges, Lagging lagging)
      : stored_(stored), merges_(merges), lagging_(std::move(lagging)) {}

  [[nodiscard]] const ModelSet& models() const override { return stored_.models(); }
  [[nodiscard]] std::uint64_t revision() const override {
    return stored_.ledger().position().version;
  }
  [[nodiscard]] std::vector<std::string> lagging_nodes() const override { return lagging_(); }

  void define(const Definition& definition) override { stored_.ledger().define(definition); }
  void remove(const std::string& model) override { stored_.ledger().remove(model); }
  void drop_blocks(const std::string& model, const BlockNames& blocks) override {
    stored_.ledger().drop_blocks(model, blocks);
  }
  void restore(const Definition& definition, SufficientStatistics statistics) override {
    stored_.ledger().restore(definition, std::move(statistics));
  }
  void refound() override { stored_.ledger().refound(); }
  void commit(WriteBatch batch) override { merges_.commit(std::move(batch)); }

 private:
  StoredLedger& stored_;
  MergeHandler& merges_;
  Lagging lagging_;
};

}  // namespace fedbandit
