#include "learner/merge/model_set.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "learner/config/model_reader.h"

namespace fedbandit {
namespace {

// The blocks that the cluster once had and now lacks, unless this node has since added to them.
BlockNames expired_blocks(const LocalStatistics& statistics, const SufficientStatistics& totals) {
  BlockNames expired;
  for (const auto& [name, section] : statistics) {
    const auto kept = totals.find(name);
    for (const auto& [id, sum] : section.sums()) {
      if (sum.layers().cluster.empty() || !sum.layers().fresh.empty()) continue;
      if (kept == totals.end() || !kept->second.blocks.contains(id)) expired[name].insert(id.name);
    }
  }
  return expired;
}

}  // namespace

Error no_such_model(std::string_view name) {
  return {Code::not_found, "model: there is none named " + quote(name) +
                               "; `fedbandit status` lists them and `model apply` adds one"};
}

const LocalModel* ModelSet::find(std::string_view name) const {
  const auto found = models_.find(name);
  return found == models_.end() ? nullptr : &found->second;
}

const LocalModel& ModelSet::at(std::string_view name) const {
  if (const LocalModel* found = find(name)) return *found;
  throw no_such_model(name);
}

void ModelSet::load(const Definition& definition, Epoch epoch, LocalStatistics statistics) {
  LocalModel& local = models_[definition->name()];
  local.model.reset();
  local.epoch = epoch;
  local.incarnation = ++incarnations_;
  local.statistics = std::move(statistics);
  local.model = std::make_unique<Model>(definition, local.statistics, limits_);
}

void ModelSet::define(const Definition& definition) {
  const auto found = models_.find(definition->name());
  if (found == models_.end()) return load(definition, kNeverJoined, {});
  LocalModel& local = found->second;
  if (local.definition()->fingerprint == definition->fingerprint) return;
  local.model.reset();
  drop_unowned_sections(local.statistics, *definition);
  local.model = std::make_unique<Model>(definition, local.statistics, limits_);
}

void ModelSet::remove(std::string_view name) { models_.erase(std::string(name)); }

void ModelSet::drop_blocks(const std::string& name, const BlockNames& blocks) {
  if (blocks.empty()) return;
  LocalModel& local = models_.at(name);
  const Definition definition = local.definition();
  local.model.reset();
  for (const auto& [section, names] : blocks) local.statistics.at(section).drop(names);
  local.model = std::make_unique<Model>(definition, local.statistics, limits_);
}

void ModelSet::check_change(const std::string& name, const ModelChange& change,
                            const std::optional<Catalogue>& catalogue) const {
  const LocalModel* local = find(name);
  const bool fits = change.source ? change.source->name == name
                                  : local != nullptr && local->epoch == change.epoch;
  if (!fits || (catalogue && !std::ranges::contains(catalogue->models, name))) {
    throw Error("it holds sums for model " + quote(name) + " without the definition");
  }
}

void ModelSet::follow_definitions(const LedgerChanges& changes) {
  std::vector<std::pair<Definition, Epoch>> parsed;
  for (const auto& [name, change] : changes.models) {
    check_change(name, change, changes.catalogue);
    if (change.source) parsed.emplace_back(parse_model(*change.source), change.epoch);
  }
  if (changes.catalogue) {
    std::erase_if(models_, [&](const auto& named) {
      return !std::ranges::contains(changes.catalogue->models, named.first);
    });
  }
  for (const auto& [definition, epoch] : parsed) {
    const LocalModel* local = find(definition->name());
    if (local != nullptr && local->epoch != epoch && local->epoch != kNeverJoined) {
      remove(definition->name());
    }
    define(definition);
    models_.at(definition->name()).epoch = epoch;
  }
}

void ModelSet::adopt_totals(LedgerChanges changes) {
  for (auto& named : changes.models) {
    LocalStatistics& statistics = models_.at(named.first).statistics;
    ModelChange& change = named.second;
    if (change.source) {
      drop_blocks(named.first, expired_blocks(statistics, change.totals));
      for (auto& [section_name, section] : statistics) section.forget_cluster();
    }
    adopt(statistics, std::move(change.totals));
  }
}

}  // namespace fedbandit
