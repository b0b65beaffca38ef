#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/json/json_writer.h"
#include "learner/merge/model_set.h"
#include "storage/store.h"

namespace fedbandit {

class Metrics;

// What the routes and checkpoints that both roles offer need from a node or a coordinator.
class Host {
 public:
  virtual ~Host() = default;

  [[nodiscard]] virtual const ModelSet& models() const = 0;
  // Changes whenever the models or their learning do.
  [[nodiscard]] virtual std::uint64_t revision() const = 0;
  // The nodes whose latest learning may be missing from the models.
  [[nodiscard]] virtual std::vector<std::string> lagging_nodes() const { return {}; }
  // Why traffic should go elsewhere for now, a failing disk aside.
  [[nodiscard]] virtual std::optional<std::string> not_ready() const { return std::nullopt; }
  // Adds the role's own fields to the status object.
  virtual void describe(JsonWriter& status) const = 0;
  // Adds the role's own metrics.
  virtual void measure(Metrics& metrics) const = 0;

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
