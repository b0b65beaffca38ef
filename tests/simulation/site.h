#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/simulation/network.h"
#include "tests/simulation/processes.h"
#include "tests/support/memory_spool_file.h"

namespace fedbandit::simulation {

// A node's machine across its restarts, with the clients that call it. Each method is one step,
// and throws if it sees a promise broken.
class Site {
 public:
  Site(std::size_t index, const Config& config, History& history, Network& network);

  [[nodiscard]] NodeProcess* process() { return process_.get(); }
  [[nodiscard]] const NodeTruth& truth() const { return truth_; }

  void start();
  void kill();
  void cut_power();
  void set_disk_full(bool full);
  void wipe();
  void copy_disk();
  void roll_back();

  void pass_time(Duration time);
  void tick();
  void write();
  void sync();
  void serve();
  // Returns the file of a new checkpoint.
  std::string export_checkpoint(const std::string& name);

  void poll();
  void time_out();
  void receive(const Message& reply);

  void check() const;
  // For a cluster at rest. `unbroken` says that no model has ever started over.
  void check_acknowledged(const LedgerTruth& ledger, bool unbroken) const;

  bool cut_off = false;

 private:
  // A decision as its client remembers it.
  struct Receipt {
    std::string model;
    std::string id;
    std::string action;
    double probability = 0;
    ByExpert shares{};  // What each expert gave the action.
    Definition definition;
    Line line = 0;
    Duration deadline{};
    std::size_t run = 0;
    FactId decided = 0;
    std::optional<FactId> rewarded;
    bool answered = false;
    bool acknowledged = false;
  };

  struct Errand {
    std::shared_ptr<Receipt> receipt;
    bool repeats_decision = false;
  };

  Errand ask(Call& call);
  void ask_to_decide(Call& call, Receipt& receipt);
  void note_decision(const Call& call, const std::shared_ptr<Receipt>& receipt);
  void note_reward(const Call& call, Receipt& receipt);
  [[nodiscard]] bool is_open(const Receipt& receipt) const;
  FactId learn(const Receipt& receipt, Fact fact, double scaled_reward);

  void forget_lost_facts();
  void note_sealing();
  void follow(const LedgerTruth& ledger);
  void discard_copy_from_before_joining();
  // What the node journals after it has saved its state is followed when it starts again.
  void stamp() { drive_.stamp(process_->disk, truth_, "node"); }

  std::size_t index_;
  const Config& config_;
  History& history_;
  Network& network_;

  Drive<NodeTruth> drive_;
  MemorySpoolFile spool_;
  std::string flushed_spool_;  // As the kernel last wrote it out.
  std::optional<MemoryStore> copy_;
  std::string key_;
  std::unique_ptr<NodeProcess> process_;
  NodeTruth truth_;
  std::size_t runs_ = 0;
  Duration uptime_{};
  bool lost_power_ = false;
  bool awaits_reply_ = false;
  bool offered_ = false;  // The latest request carried the outbox.
  std::pair<std::uint64_t, std::uint64_t> last_sealed_;

  std::vector<std::shared_ptr<Receipt>> receipts_;
};

}  // namespace fedbandit::simulation
