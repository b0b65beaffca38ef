#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learner/config/config.h"
#include "service/host.h"
#include "storage/checkpoint_store.h"

namespace fedbandit {

struct ChangeReport {
  std::vector<std::string> lines;
  bool drops_learning = false;
  std::string saved_as;  // The checkpoint that undoes the change, if one was needed.
};

// Takes and restores a host's checkpoints and changes its models, never dropping any learning
// without saving it first. Each method is one atomic write, or throws Error and changes nothing.
class Custodian {
 public:
  using OneModel = std::optional<std::string>;

  Custodian(Host& host, const Store& store, const Config& config)
      : host_(host),
        checkpoints_(store, config.checkpoint_keep),
        name_expiry_(config.name_expiry) {}

  // Creates the configuration's models that do not exist yet, and logs where the others differ.
  // Without a file, `default` is created only where there is no model at all.
  void start(const Config& config, bool from_file);

  [[nodiscard]] std::vector<CheckpointInfo> list() const { return checkpoints_.list(); }
  CheckpointInfo create(const std::string& name, const OneModel& model, WallTime now);
  // Takes a checkpoint if the models have changed. Those that have no room for more partitions or
  // named experts then lose their idle ones. Does nothing unless the host is in charge of them.
  void run_periodic(Now now);
  // Returns the name of a checkpoint of everything, which is added to the batch.
  std::string save_present(std::string_view reason, WallTime now, WriteBatch& batch);
  ChangeReport restore(const std::string& name, const OneModel& model, WallTime now);
  void remove(const std::string& name);

  [[nodiscard]] std::string export_file(const std::string& name, const OneModel& model) const;
  // The checkpoint keeps its own name unless it is given another.
  CheckpointInfo import_file(std::string_view file, const std::optional<std::string>& name,
                             const OneModel& model);

  // Makes these the only models.
  ChangeReport apply(const std::vector<Definition>& wanted, bool dry_run, WallTime now);

 private:
  struct Sweep {
    Duration due{};
    NameUse use;
  };

  [[nodiscard]] Checkpoint capture(std::string name, CheckpointKind kind, const OneModel& model,
                                   WallTime now) const;
  CheckpointInfo store(Checkpoint checkpoint);
  void expire_names(Duration now);
  [[nodiscard]] std::string unused_name(std::string_view reason, WallTime now) const;
  [[nodiscard]] std::vector<std::string> models_other_than(
      const std::vector<Definition>& kept) const;
  void require_authority() const;

  Host& host_;
  CheckpointStore checkpoints_;
  std::uint64_t checkpointed_revision_ = 0;
  Duration name_expiry_;
  ByName<Sweep> sweeps_;
};

}  // namespace fedbandit
