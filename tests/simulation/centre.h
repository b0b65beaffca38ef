#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tests/simulation/site.h"

namespace fedbandit::simulation {

// The models that the operator chooses among. Nodes and coordinator begin with the same.
struct Models {
  int window_seconds = 4;
  int best_reward = 1;  // Raising it starts all learning afresh, without a restore.
  bool skips = false;
  bool has_constant = false;
  bool has_learned = false;
  bool has_extra_model = false;

  [[nodiscard]] Config config() const;
};

// The coordinator's machine across its restarts, with its operator. Each method is one step, and
// throws if it sees a promise broken.
class Centre {
 public:
  Centre(const Models& models, const Config& config, History& history, Network& network)
      : models_(models), config_(config), history_(history), network_(network) {}

  [[nodiscard]] CoordinatorProcess* process() { return process_.get(); }
  [[nodiscard]] const LedgerTruth& truth() const { return truth_; }
  // Whether the disk was lost or rolled back since the last recover_from().
  [[nodiscard]] bool needs_recovery() const { return needs_recovery_; }
  [[nodiscard]] bool unbroken() const { return !ever_lost_ && !ever_restored_; }

  void start();
  void kill() { process_.reset(); }
  void cut_power();
  void wipe();
  void copy_disk();
  void roll_back();

  void write();
  void sync();
  void receive(const Message& request);

  void checkpoint();
  void restore();
  void change_models();
  // The documented cure for a lost ledger.
  void recover_from(Site& site);

  void check();

 private:
  // Returns whether the operator can act.
  bool prepare();
  void restore(const std::string& name, const OneModel& model);
  void begin_missing_lines();
  void stamp() { drive_.stamp(process_->disk, truth_); }

  Models models_;
  const Config& config_;
  History& history_;
  Network& network_;

  Drive<LedgerTruth> drive_;
  std::optional<MemoryStore> copy_;
  std::unique_ptr<CoordinatorProcess> process_;
  LedgerTruth truth_;
  ByName<ByName<LedgerTruth::Model>> checkpoints_;
  bool needs_recovery_ = false;
  bool ever_lost_ = false;
  bool ever_restored_ = false;
};

}  // namespace fedbandit::simulation
