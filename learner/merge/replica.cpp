#include "learner/merge/replica.h"

#include <algorithm>
#include <utility>

namespace fedbandit {
namespace {

// A node that restarts again and again while cut off then carries on under its last origin.
constexpr std::size_t kMostUnsentRuns = 16;
constexpr std::size_t kRestoresRemembered = 200;  // More than any one ledger lists.

// Matches no ledger's epoch, so a model that was restored by hand starts over if it rejoins.
constexpr Epoch kDiverged = 1;

LocalStatistics as_own_learning(const SufficientStatistics& statistics) {
  LocalStatistics local;
  for (const auto& [name, section] : statistics) {
    local[name].extend_basis(section.basis);
    for (const auto& [id, values] : section.blocks) {
      std::ranges::copy(values, local[name].sum(id.name, id.size).add().begin());
    }
  }
  return local;
}

}  // namespace

template <class Edit>
void Replica::edit_outbox(Edit edit) {
  for (auto& delta : sync_.outbox) {
    auto edited = std::make_shared<Delta>(*delta);
    edit(*edited);
    delta = std::move(edited);
  }
}

Model* Replica::find(std::string_view name) {
  const LocalModel* local = models_.find(name);
  return local == nullptr ? nullptr : local->model.get();
}

void Replica::define(const Definition& definition) {
  if (models_.find(definition->name()) == nullptr) return restore(definition, {});
  leave_ledger();
  models_.define(definition);
}

void Replica::restore(const Definition& definition, const SufficientStatistics& statistics) {
  remove(definition->name());
  models_.load(definition, joined() ? kDiverged : kNeverJoined, as_own_learning(statistics));
}

void Replica::remove(std::string_view name) {
  leave_ledger();
  edit_outbox([&](Delta& delta) { delta.models.erase(std::string(name)); });
  models_.remove(name);
}

void Replica::drop_blocks(const std::string& model, const BlockNames& blocks) {
  leave_ledger();
  models_.drop_blocks(model, blocks);
}

// After a change by hand, the next merge must bring every definition again.
void Replica::leave_ledger() { sync_.seen.version |= kIncompleteCopy; }

void Replica::start_run(std::uint64_t origin) {
  exchange_ = origin;
  if (sync_.origin != 0) {
    if (sync_.outbox.size() >= kMostUnsentRuns) return;
    seal_delta();
  }
  sync_.origin = origin;
  sync_.sealed = 0;
}

void Replica::seal_delta() {
  auto delta = std::make_shared<Delta>();
  for (auto& [name, local] : models_) {
    SufficientStatistics statistics = seal(local.statistics);
    if (!statistics.empty()) delta->models[name] = {local.epoch, std::move(statistics)};
  }
  if (delta->models.empty()) return;
  delta->origin = sync_.origin;
  delta->sequence = ++sync_.sealed;
  sync_.outbox.push_back(std::move(delta));
}

bool Replica::urgent() const {
  return behind_ || std::ranges::any_of(models_, [this](const auto& named) {
           const auto found = merged_decisions_.find(named.first);
           const std::uint64_t merged = found == merged_decisions_.end() ? 0 : found->second;
           const std::uint64_t decisions = named.second.model->decisions();
           // The other busy nodes are taken to have done as much as this one.
           return decisions > merged && (decisions - merged) * busy_nodes_ * 10 >= merged;
         });
}

MergeRequest Replica::begin_merge(std::optional<std::string> name) {
  awaited_ = ++exchange_;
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

bool Replica::would_drop_own_learning(const MergeReply& reply) const {
  const LedgerChanges& changes = reply.changes;
  const bool in_step = joined() && (sync_.seen.version & kIncompleteCopy) == 0;
  if (!changes.catalogue || (in_step && !reply.starts_over)) return false;
  return std::ranges::any_of(models_, [&](const auto& named) {
    const auto& [name, local] = named;
    if (local.model->decisions() == 0) return false;
    const auto found = changes.models.find(name);
    if (found == changes.models.end() || !found->second.source) return true;
    const ModelChange& change = found->second;
    return (local.epoch != kNeverJoined && local.epoch != change.epoch) ||
           change.source->toml != local.definition()->source.toml;
  });
}

// Those of earlier ledgers are kept, so that an old copy of one cannot pass for a new restore.
void Replica::remember_restores(const std::vector<std::uint64_t>& restores) {
  std::vector<std::uint64_t>& known = sync_.restores;
  std::erase_if(known, [&](auto restore) { return std::ranges::contains(restores, restore); });
  known.append_range(restores);
  if (known.size() > kRestoresRemembered) {
    known.erase(known.begin(), known.end() - kRestoresRemembered);
  }
}

bool Replica::finish_merge(MergeReply reply) {
  if (!awaits(reply) || reply.verdict != Verdict::merged) return false;
  LedgerChanges& changes = reply.changes;
  for (const auto& [name, change] : changes.models) check(change.totals);
  models_.follow_definitions(changes);
  awaited_.reset();
  busy_nodes_ = reply.busy_nodes;
  if (reply.personalizer_model != sync_.personalizer_model) {
    sync_.former_personalizer_model =
        std::exchange(sync_.personalizer_model, reply.personalizer_model);
  }
  if (changes.catalogue) remember_restores(changes.catalogue->restores);

  if (!joined() && !sync_.outbox.empty()) {
    // These totals lack the outbox, which has yet to be sent. The next merge brings them again.
    sync_.seen = {changes.position.run, changes.position.version | kIncompleteCopy};
    edit_outbox([this](Delta& delta) {
      for (auto& [name, part] : delta.models) {
        if (const LocalModel* local = models_.find(name)) part.epoch = local->epoch;
      }
    });
    return true;
  }
  sync_.outbox.clear();
  sync_.seen = changes.position;
  models_.adopt_totals(std::move(changes));
  merged_decisions_.clear();
  for (const auto& [name, local] : models_) merged_decisions_[name] = local.model->decisions();
  return true;
}

}  // namespace fedbandit
