#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "learner/merge/merge.h"

namespace fedbandit {

// What the ledger knows besides its models.
struct LedgerHistory {
  std::vector<LedgerPosition> runs;     // Each with its last version, oldest first.
  std::vector<std::uint64_t> restores;  // Of the whole cluster, oldest first.
};

struct OriginRecord {
  std::string owner;           // The node that first used the origin; no other may.
  std::uint64_t sequence = 0;  // The last delta added.
  std::uint64_t version = 0;   // The ledger's, when that was.
};

using Origins = std::map<std::uint64_t, OriginRecord>;

// The sum of every node's deltas, each added once. No I/O: whatever a call changed must be on disk
// before its result is shown to anyone.
class Ledger {
 public:
  struct Entry {
    Definition definition;
    Epoch epoch = kNeverJoined;
    SufficientStatistics statistics;
  };

  struct Contents {
    LedgerHistory history;
    Origins origins;
    ByName<Entry> models;
  };

  // `run` is random and never 0. It names this run, and seeds the epochs that it draws.
  Ledger(std::uint64_t run, Duration merge_interval, Contents stored = {});

  // `sender` identifies a node that has proved who it is.
  MergeReply merge(const MergeRequest& request, std::string_view sender, Duration now);

  // Adds or changes a model, keeping the learning of what is unchanged.
  void define(const Definition& definition);
  void remove(std::string_view name);
  // A node drops them too when it next merges, unless it has added to them.
  void drop_blocks(const std::string& model, const BlockNames& blocks);
  // Starts a new epoch from `statistics`. What nodes learnt in the old one is dropped when it
  // comes.
  void restore(const Definition& definition, SufficientStatistics statistics);
  // Follows a restore of every model, and lets estranged nodes start over from it.
  void refound();
  // Lets whichever node now holds a revoked node's disk send what is left on it.
  void release_origins(std::string_view owner);

  [[nodiscard]] const ByName<Entry>& models() const { return contents_.models; }
  [[nodiscard]] const LedgerHistory& history() const { return contents_.history; }
  [[nodiscard]] LedgerPosition position() const { return contents_.history.runs.back(); }
  // Version 0 gives everything.
  [[nodiscard]] LedgerChanges changes_since(std::uint64_t version) const;
  [[nodiscard]] const Origins& origins() const { return contents_.origins; }
  // Those that were forgotten are among them.
  std::set<std::uint64_t> take_changed_origins();

 private:
  // The versions at which things last changed. They are not stored: after a restart, everything
  // counts as changed at the version that the ledger opened with.
  struct SectionVersions {
    std::uint64_t any = 0;
    std::uint64_t basis = 0;
    std::map<BlockId, std::uint64_t> blocks;
  };
  struct ModelVersions {
    std::uint64_t definition = 0;
    ByName<SectionVersions> sections;
  };

  [[nodiscard]] bool has_been_through(LedgerPosition position) const;
  [[nodiscard]] bool restored_since(const MergeRequest& request) const;
  [[nodiscard]] bool is_new(const Delta& delta) const;
  void check_delta(const Delta& delta, std::string_view sender) const;
  void add_delta(const Delta& delta, std::string_view sender);
  void make_room_for_origin(std::string_view owner);
  void count_busy(const MergeRequest& request, Duration now);
  [[nodiscard]] SufficientStatistics changed_blocks(const std::string& model,
                                                    std::uint64_t version) const;
  void mark_defined(const std::string& model);
  std::uint64_t next_version() { return ++contents_.history.runs.back().version; }
  std::uint64_t draw();

  Contents contents_;
  Duration merge_interval_;
  ByName<ModelVersions> versions_;
  std::uint64_t catalogue_version_ = 0;
  std::set<std::uint64_t> changed_origins_;
  std::uint64_t draws_ = 0;

  std::set<std::uint64_t> busy_origins_;
  std::size_t busy_before_ = 0;
  Duration busy_since_{};
};

}  // namespace fedbandit
