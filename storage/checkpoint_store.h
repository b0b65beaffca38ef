#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/checkpoint.h"
#include "storage/store.h"

namespace fedbandit {

// The checkpoints in a store. An expert's file is kept once, however many of them hold it.
// Changes go into a batch, so that they reach the disk together with whatever they protect.
class CheckpointStore {
 public:
  // Only the newest `keep` periodic ones are kept, and as many safety ones.
  CheckpointStore(const Store& store, std::size_t keep);

  // Oldest first.
  [[nodiscard]] std::vector<CheckpointInfo> list() const;
  [[nodiscard]] bool contains(std::string_view name) const;

  // These throw Error for a name that is unknown, or for add() one that is taken or unfit.
  [[nodiscard]] Checkpoint read(std::string_view name) const;
  void add(Checkpoint checkpoint, WriteBatch& batch);
  void remove(std::string_view name, WriteBatch& batch);

 private:
  struct Entry {
    CheckpointInfo info;
    std::uint64_t serial = 0;  // Orders them, which a clock that can jump cannot.
    std::vector<std::string> files;
  };

  [[nodiscard]] const Entry& at(std::string_view name) const;
  [[nodiscard]] bool holds_file(const std::string& key) const;
  void prune(CheckpointKind kind, WriteBatch& batch);

  const Store& store_;
  std::size_t keep_;
  std::vector<Entry> entries_;  // Oldest first.
  // Not reused in a run: the store may still hold a checkpoint whose removal is on its way.
  std::uint64_t next_serial_ = 0;
};

}  // namespace fedbandit
