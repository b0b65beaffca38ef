#pragma once

#include <string>
#include <vector>

#include "learner/config/config.h"
#include "service/checkpoint_manager.h"

namespace fedbandit {

struct ChangeReport {
  std::vector<std::string> lines;
  bool drops_learning = false;
  std::string saved_as;  // The checkpoint that undoes the change, if one was needed.
};

// Changes a host's models, never dropping any learning without saving it first. Each change is one
// atomic write, or throws Error and changes nothing.
class ModelAdmin {
 public:
  ModelAdmin(ModelHost& host, CheckpointManager& checkpoints, Duration name_expiry)
      : host_(host), checkpoints_(checkpoints), name_expiry_(name_expiry) {}

  // Creates the configuration's models that do not exist yet, and logs where the others differ.
  // Without a file, `default` is created only where there is no model at all.
  void start(const Config& config, bool from_file);
  // Takes a checkpoint if the models have changed. Those that have no room for more partitions or
  // named experts then lose their idle ones. Does nothing unless the host is in charge of them.
  void run_periodic(Now now);

  ChangeReport restore(const std::string& name, const OneModel& model, WallTime now);
  // Makes these the only models.
  ChangeReport apply(const std::vector<Definition>& wanted, bool dry_run, WallTime now);

 private:
  struct Sweep {
    Duration due{};
    NameUse use;
  };

  void expire_names(Duration now);
  [[nodiscard]] std::vector<std::string> models_other_than(
      const std::vector<Definition>& kept) const;
  void require_authority() const;

  ModelHost& host_;
  CheckpointManager& checkpoints_;
  std::uint64_t checkpointed_revision_ = 0;
  Duration name_expiry_;
  ByName<Sweep> sweeps_;
};

}  // namespace fedbandit
