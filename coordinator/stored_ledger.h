#pragma once

#include <optional>

#include "learner/merge/ledger.h"
#include "storage/model_store.h"

namespace fedbandit {

// A ledger and its copy in a store. That copy follows the ledger as a node does, and so also gives
// the coordinator models to read weights from.
class StoredLedger {
 public:
  StoredLedger(const Store& store, std::uint64_t run, Duration merge_interval,
               const Limits& limits);

  [[nodiscard]] Ledger& ledger() { return ledger_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  // As of the last save().
  [[nodiscard]] const ModelSet& models() const { return models_; }

  // Adds whatever changed since the last call to the batch.
  void save(WriteBatch& batch);

 private:
  Ledger::Contents load(const Store& store);

  ModelSet models_;
  ModelStore model_store_;
  Ledger ledger_;
  std::uint64_t saved_version_;
  bool run_saved_ = false;
};

}  // namespace fedbandit
