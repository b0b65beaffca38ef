#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/model_host.h"
#include "storage/checkpoint_store.h"

namespace fedbandit {

// The model that a command is limited to, if any.
using OneModel = std::optional<std::string>;

// Takes and keeps checkpoints of a host's models, and never changes those. Each method is one
// atomic write, or throws Error and changes nothing.
class CheckpointManager {
 public:
  CheckpointManager(ModelHost& host, const Store& store, std::size_t keep)
      : host_(host), checkpoints_(store, keep) {}

  [[nodiscard]] std::vector<CheckpointInfo> list() const { return checkpoints_.list(); }
  [[nodiscard]] Checkpoint read(const std::string& name, const OneModel& model) const;

  CheckpointInfo create(const std::string& name, const OneModel& model, WallTime now);
  void create_periodic(WallTime now);
  // Returns the name of a checkpoint of everything, which is added to the batch.
  std::string save_present(std::string_view reason, WallTime now, WriteBatch& batch);
  void remove(const std::string& name);

  [[nodiscard]] std::string export_file(const std::string& name, const OneModel& model) const;
  // The checkpoint keeps its own name unless it is given another.
  CheckpointInfo import_file(std::string_view file, const std::optional<std::string>& name,
                             const OneModel& model);

 private:
  [[nodiscard]] Checkpoint capture(std::string name, CheckpointKind kind, const OneModel& model,
                                   WallTime now) const;
  CheckpointInfo store(Checkpoint checkpoint);
  [[nodiscard]] std::string unused_name(std::string_view reason, WallTime now) const;

  ModelHost& host_;
  CheckpointStore checkpoints_;
};

}  // namespace fedbandit
