#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "common/base/error.h"
#include "common/config/limits.h"
#include "learner/exp4/model.h"
#include "learner/merge/merge.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

struct LocalModel {
  Epoch epoch = kNeverJoined;
  std::uint64_t incarnation = 0;  // Changes, within a run, whenever learning starts over.
  LocalStatistics statistics;
  std::unique_ptr<Model> model;

  [[nodiscard]] const Definition& definition() const { return model->definition(); }
};

Error no_such_model(std::string_view name);

// The models that one process holds, each with its statistics.
class ModelSet {
 public:
  explicit ModelSet(const Limits& limits = {}) : limits_(limits) {}

  [[nodiscard]] auto begin() { return models_.begin(); }
  [[nodiscard]] auto end() { return models_.end(); }
  [[nodiscard]] auto begin() const { return models_.begin(); }
  [[nodiscard]] auto end() const { return models_.end(); }
  // Null if there is none. Its `model` is valid until the next call below.
  [[nodiscard]] const LocalModel* find(std::string_view name) const;
  // The same, but a missing model throws Error.
  [[nodiscard]] const LocalModel& at(std::string_view name) const;

  // Adds a model with the given state, in place of any of that name.
  void load(const Definition& definition, Epoch epoch, LocalStatistics statistics);
  // Adds or changes a model, keeping the learning of what is unchanged.
  void define(const Definition& definition);
  void remove(std::string_view name);
  void drop_blocks(const std::string& name, const BlockNames& blocks);

  // Takes the ledger's catalogue, definitions and epochs. A model that never joined keeps its
  // learning. Throws Error, having changed nothing, if a definition is missing or unfit.
  void follow_definitions(const LedgerChanges& changes);
  void adopt_totals(LedgerChanges changes);

 private:
  void check_change(const std::string& name, const ModelChange& change,
                    const std::optional<Catalogue>& catalogue) const;

  Limits limits_;
  ByName<LocalModel> models_;
  std::uint64_t incarnations_ = 0;
};

}  // namespace fedbandit
