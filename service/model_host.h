#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learner/merge/model_set.h"
#include "storage/store.h"

namespace fedbandit {

// Where a process keeps its models: a node's replica, or the coordinator's ledger.
class ModelHost {
 public:
  virtual ~ModelHost() = default;

  [[nodiscard]] virtual const ModelSet& models() const = 0;
  // Changes whenever the models or their learning do.
  [[nodiscard]] virtual std::uint64_t revision() const = 0;
  // The nodes whose latest learning may be missing from the models.
  [[nodiscard]] virtual std::vector<std::string> lagging_nodes() const { return {}; }
  // The coordinator that decides what the models are, if it is not this process.
  [[nodiscard]] virtual std::optional<std::string> follows() const { return std::nullopt; }

  virtual void define(const Definition& definition) = 0;
  virtual void remove(const std::string& model) = 0;
  virtual void drop_blocks(const std::string& model, const BlockNames& blocks) = 0;
  virtual void restore(const Definition& definition, SufficientStatistics statistics) = 0;
  // Follows a restore of every model.
  virtual void refound() {}
  // Submits the batch and all changes so far as one write. models() is then up to date.
  virtual void commit(WriteBatch batch) = 0;
};

}  // namespace fedbandit
