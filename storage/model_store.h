#pragma once

#include <set>
#include <string>

#include "learner/merge/model_set.h"
#include "storage/store.h"

namespace fedbandit {

// Keeps a store's copy of a ModelSet up to date, a block at a time.
class ModelStore {
 public:
  // Throws Error if a definition cannot be parsed or a number is not finite.
  void load(const Store& store, ModelSet& models);
  // Adds whatever changed since the last call to the batch.
  void save(ModelSet& models, WriteBatch& batch);

 private:
  struct Saved {
    std::uint64_t incarnation = 0;
    std::uint64_t fingerprint = 0;
    Epoch epoch = kNeverJoined;
    std::set<std::string> sections;
  };

  void save_definition(const std::string& name, const LocalModel& local, WriteBatch& batch);

  ByName<Saved> saved_;
};

}  // namespace fedbandit
