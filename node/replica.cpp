#include "node/replica.h"

#include <algorithm>
#include <utility>

#include "common/base/hash.h"

namespace fedbandit {
namespace {

// A node that restarts again and again while cut off then carries on under its last origin.
constexpr std::size_t kMostUnsentRuns = 16;

// Matches no ledger's epoch, so a model that was restored by hand starts over if it rejoins.
constexpr Epoch kDiverged = 1;

LocalTally as_own_learning(const Tally& tally) {
  LocalTally local;
  for (const auto& [name, section] : tally) {
    local[name].extend_basis(section.basis);
    for (const auto& [id, values] : section.blocks) {
      std::ranges::copy(values, local[name].sum(id.name, id.size).add().begin());
    }
  }
  return local;
}

}  // namespace

Model* Replica::find(std::string_view name) {
  const auto found = models_.find(name);
  return found == models_.end() ? nullptr : found->second.model.get();
}

void Replica::load(const Definition& definition, Epoch epoch, LocalTally tally) {
  Entry& entry = models_[definition->name()];
  entry.model.reset();
  entry.epoch = epoch;
  entry.incarnation = ++incarnations_;
  entry.tally = std::move(tally);
  entry.model = std::make_unique<Model>(definition, entry.tally, limits_);
  entry.merged_decisions = entry.model->decisions();
}

void Replica::define(const Definition& definition) {
  leave_ledger();
  if (models_.contains(definition->name())) return redefine(definition);
  load(definition, kNeverJoined, {});
}

void Replica::restore(const Definition& definition, const Tally& tally) {
  remove(definition->name());
  load(definition, joined() ? kDiverged : kNeverJoined, as_own_learning(tally));
}

void Replica::remove(std::string_view name) {
  leave_ledger();
  std::erase_if(models_, [&](const auto& entry) { return entry.first == name; });
  for (auto& delta : sync_.outbox) {
    auto rest = std::make_shared<Delta>(*delta);
    rest->models.erase(std::string(name));
    delta = std::move(rest);
  }
}

void Replica::redefine(const Definition& definition) {
  Entry& entry = models_.at(definition->name());
  if (entry.model->definition()->fingerprint == definition->fingerprint) return;
  entry.model.reset();
  std::erase_if(entry.tally,
                [&](const auto& section) { return !owns_section(*definition, section.first); });
  entry.model = std::make_unique<Model>(definition, entry.tally, limits_);
}

// After a change by hand, the next merge must bring every definition again.
void Replica::leave_ledger() { sync_.seen.version = 0; }

void Replica::start_run(std::uint64_t origin) {
  if (sync_.origin != 0) {
    if (sync_.outbox.size() >= kMostUnsentRuns) return;
    seal_delta();
  }
  sync_.origin = origin;
  sync_.sealed = 0;
}

void Replica::seal_delta() {
  auto delta = std::make_shared<Delta>();
  for (auto& [name, entry] : models_) {
    Tally tally = seal(entry.tally);
    if (!tally.empty()) delta->models[name] = {entry.epoch, std::move(tally)};
  }
  if (delta->models.empty()) return;
  delta->origin = sync_.origin;
  delta->sequence = ++sync_.sealed;
  sync_.outbox.push_back(std::move(delta));
}

bool Replica::urgent() const {
  return behind_ || std::any_of(models_.begin(), models_.end(), [this](const auto& named) {
           const Entry& entry = named.second;
           const std::uint64_t decisions = entry.model->decisions();
           // The other busy nodes are taken to have done as much as this one.
           return decisions > entry.merged_decisions &&
                  (decisions - entry.merged_decisions) * busy_nodes_ * 10 >= entry.merged_decisions;
         });
}

MergeRequest Replica::begin_merge(std::optional<std::string> name) {
  awaited_ = random_at(sync_.origin, exchanges_++);
  MergeRequest request{.exchange = *awaited_, .seen = sync_.seen};
  if (name) request.introduction = {std::move(*name), sync_.restores};
  // A node learns the cluster's epochs before it sends anything, and while a delta is
  // unacknowledged newer learning waits, so the outbox does not grow during an outage.
  const bool may_seal = joined() && sync_.outbox.empty();
  if (may_seal) seal_delta();
  if (joined()) request.deltas = sync_.outbox;
  behind_ = !may_seal;
  return request;
}

bool Replica::finish_merge(MergeReply reply) {
  if (reply.exchange != awaited_ || reply.verdict != Verdict::merged) return false;
  LedgerChanges& changes = reply.changes;

  ByName<Definition> definitions;
  for (auto& [name, change] : changes.models) {
    if (change.source) definitions[name] = parse_model(std::move(*change.source));
  }

  awaited_.reset();
  busy_nodes_ = reply.busy_nodes;
  if (changes.catalogue) {
    std::erase_if(models_, [&](const auto& entry) {
      return std::ranges::count(changes.catalogue->models, entry.first) == 0;
    });
    sync_.restores = std::move(changes.catalogue->restores);
  }
  for (const auto& [name, definition] : definitions) {
    follow(name, changes.models.at(name).epoch, definition);
  }

  if (!joined() && !sync_.outbox.empty()) {
    // These totals lack the outbox, which has yet to be sent. The next merge brings them again.
    adopt_epochs_for_outbox();
    sync_.seen = {changes.position.run, 0};
    return true;
  }
  sync_.outbox.clear();
  sync_.seen = changes.position;
  for (auto& [name, entry] : models_) {
    if (const auto change = changes.models.find(name); change != changes.models.end()) {
      if (definitions.contains(name)) {
        for (auto& [section_name, section] : entry.tally) section.forget_cluster();
      }
      adopt(entry.tally, std::move(change->second.totals));
    }
    entry.merged_decisions = entry.model->decisions();
  }
  return true;
}

void Replica::follow(const std::string& name, Epoch epoch, const Definition& definition) {
  const auto found = models_.find(name);
  if (found == models_.end() ||
      (found->second.epoch != epoch && found->second.epoch != kNeverJoined)) {
    return load(definition, epoch, {});
  }
  found->second.epoch = epoch;
  redefine(definition);
}

void Replica::adopt_epochs_for_outbox() {
  for (auto& delta : sync_.outbox) {
    auto joining = std::make_shared<Delta>(*delta);
    for (auto& [name, part] : joining->models) {
      if (const auto found = models_.find(name); found != models_.end()) {
        part.epoch = found->second.epoch;
      }
    }
    delta = std::move(joining);
  }
}

}  // namespace fedbandit
