#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "learner/merge/merge.h"
#include "learner/merge/model_set.h"

namespace fedbandit {

// A node's side of the merge protocol that must survive a restart.
struct SyncState {
  LedgerPosition seen;
  std::vector<std::uint64_t> restores;
  std::uint64_t origin = 0;
  std::uint64_t sealed = 0;  // How many deltas this origin has made.
  std::vector<std::shared_ptr<const Delta>> outbox;
  std::string personalizer_model;         // The coordinator's setting, if it has one.
  std::string former_personalizer_model;  // What it was before it last changed.
};

// One node's copy of the cluster's models, and its side of the merge protocol. No I/O.
class Replica {
 public:
  explicit Replica(const Limits& limits = {}, SyncState sync = {})
      : models_(limits), sync_(std::move(sync)) {}

  [[nodiscard]] ModelSet& models() { return models_; }
  [[nodiscard]] const ModelSet& models() const { return models_; }
  // Null if there is none. Valid until the next merge or change of definition.
  [[nodiscard]] Model* find(std::string_view name);
  [[nodiscard]] const SyncState& sync_state() const { return sync_; }
  [[nodiscard]] bool joined() const { return sync_.seen.run != 0; }

  // These are for a node that follows no coordinator, or has yet to meet it.
  void define(const Definition& definition);
  void restore(const Definition& definition, const SufficientStatistics& statistics);
  void remove(std::string_view name);
  void drop_blocks(const std::string& model, const BlockNames& blocks);

  // Comes before any merge of a run. What the last run left unsent goes under that run's origin,
  // so a disk that was rolled back can neither repeat nor hide newer learning.
  void start_run(std::uint64_t origin);

  // Whether to merge ahead of the interval, above all because the cluster has grown by about a
  // tenth since the last merge: early on, that happens many times a second.
  [[nodiscard]] bool urgent() const;
  // The state must be on disk before the request is sent. `name` introduces the node.
  MergeRequest begin_merge(std::optional<std::string> name = std::nullopt);
  // Whether the reply answers the latest request.
  [[nodiscard]] bool awaits(const MergeReply& reply) const { return reply.exchange == awaited_; }
  // Whether the reply would drop learning that its ledger has never held: that of a node that ran
  // alone with other models, or was estranged.
  [[nodiscard]] bool would_drop_own_learning(const MergeReply& reply) const;
  // Returns whether the reply merged the latest request. Any other reply changes nothing, and
  // neither does one with an unfit definition or number, which throws Error.
  bool finish_merge(MergeReply reply);

 private:
  void seal_delta();
  void leave_ledger();
  void remember_restores(const std::vector<std::uint64_t>& restores);
  template <class Edit>
  void edit_outbox(Edit edit);

  ModelSet models_;
  SyncState sync_;
  ByName<std::uint64_t> merged_decisions_;
  std::uint64_t exchange_ = 0;  // Counts on from a random number, so that runs do not share one.
  std::optional<std::uint64_t> awaited_;
  std::uint32_t busy_nodes_ = 1;
  bool behind_ = false;
};

}  // namespace fedbandit
