#include "learner/merge/ledger.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/hash.h"

namespace fedbandit {
namespace {

// A node that was away for more runs than this is taken for estranged.
constexpr std::size_t kRunsKept = 1000;
constexpr std::size_t kRestoresKept = 100;
// Only a copy of a disk from before all these runs could send a forgotten origin's delta again.
constexpr std::size_t kOriginsKeptForEachNode = 1000;
constexpr std::size_t kOriginsKept = 100'000;

template <class T>
void append_bounded(std::vector<T>& items, T item, std::size_t most) {
  if (items.size() >= most) items.erase(items.begin());
  items.push_back(item);
}

}  // namespace

Ledger::Ledger(std::uint64_t run, Duration merge_interval, Contents stored)
    : contents_(std::move(stored)), merge_interval_(merge_interval) {
  auto& runs = contents_.history.runs;
  catalogue_version_ = runs.empty() ? 1 : runs.back().version;
  append_bounded(runs, {run, catalogue_version_}, kRunsKept);
  for (const auto& [name, entry] : contents_.models) {
    versions_[name].definition = catalogue_version_;
  }
}

MergeReply Ledger::merge(const MergeRequest& request, std::string_view sender, Duration now) {
  MergeReply reply{.exchange = request.exchange, .interval = merge_interval_};
  if (request.format != kMergeFormat) {
    reply.verdict = Verdict::refused;
    reply.reason = describe_formats(request.format, kMergeFormat);
    return reply;
  }
  const LedgerPosition seen{request.seen.run, request.seen.version & ~kIncompleteCopy};
  const bool familiar = has_been_through(seen);
  if (!familiar && !restored_since(request)) {
    reply.verdict = Verdict::estranged;
    reply.reason =
        "the coordinator lacks learning that this node has seen, so its disk was lost or rolled "
        "back; export a checkpoint from a node, then import and restore it at the coordinator";
    return reply;
  }
  try {
    for (const auto& delta : request.deltas) check_delta(*delta, sender);
  } catch (const Error& error) {
    reply.verdict = Verdict::refused;
    reply.reason = error.what();
    return reply;
  }

  for (const auto& delta : request.deltas) {
    if (is_new(*delta)) add_delta(*delta, sender);
  }
  count_busy(request, now);
  reply.busy_nodes =
      static_cast<std::uint32_t>(std::max({busy_origins_.size(), busy_before_, 1UL}));
  reply.starts_over = !familiar;
  reply.changes = changes_since(familiar && seen == request.seen ? seen.version : 0);
  return reply;
}

bool Ledger::has_been_through(LedgerPosition position) const {
  const auto& runs = contents_.history.runs;
  return position.run == 0 || std::any_of(runs.rbegin(), runs.rend(), [&](LedgerPosition last) {
           return last.run == position.run && last.version >= position.version;
         });
}

bool Ledger::restored_since(const MergeRequest& request) const {
  const auto& restores = contents_.history.restores;
  return request.introduction && !restores.empty() &&
         !std::ranges::contains(request.introduction->restores, restores.back());
}

bool Ledger::is_new(const Delta& delta) const {
  const auto known = contents_.origins.find(delta.origin);
  return known == contents_.origins.end() || delta.sequence > known->second.sequence;
}

void Ledger::check_delta(const Delta& delta, std::string_view sender) const {
  const auto known = contents_.origins.find(delta.origin);
  if (known != contents_.origins.end() && !known->second.owner.empty() &&
      known->second.owner != sender) {
    throw Error("the contribution belongs to another node; revoke that node if this one took over");
  }
  for (const auto& [name, part] : delta.models) check(part.statistics);
}

void Ledger::add_delta(const Delta& delta, std::string_view sender) {
  const std::uint64_t version = next_version();
  if (!contents_.origins.contains(delta.origin)) make_room_for_origin(sender);
  contents_.origins[delta.origin] = {std::string(sender), delta.sequence, version};
  changed_origins_.insert(delta.origin);

  for (const auto& [model, part] : delta.models) {
    const auto found = contents_.models.find(model);
    if (found == contents_.models.end() || found->second.epoch != part.epoch) continue;
    for (const auto& [name, section] : part.statistics) {
      if (!owns_section(*found->second.definition, name)) continue;
      Section& total = found->second.statistics[name];
      const std::size_t basis_size = total.basis.size();
      if (!add(total, section)) continue;

      SectionVersions& versions = versions_[model].sections[name];
      versions.any = version;
      if (total.basis.size() != basis_size) versions.basis = version;
      for (const auto& [id, values] : section.blocks) versions.blocks[id] = version;
    }
  }
}

// A node that restarts without end pushes out its own origins, and nobody else's.
void Ledger::make_room_for_origin(std::string_view owner) {
  Origins& origins = contents_.origins;
  const auto is_owned = [owner](const auto& origin) { return origin.second.owner == owner; };
  const bool crowding =
      std::cmp_greater_equal(std::ranges::count_if(origins, is_owned), kOriginsKeptForEachNode);
  if (!crowding && origins.size() < kOriginsKept) return;
  const auto stalest = std::ranges::min_element(origins, {}, [&](const auto& origin) {
    return std::pair(crowding && !is_owned(origin), origin.second.version);
  });
  changed_origins_.insert(stalest->first);
  origins.erase(stalest);
}

void Ledger::count_busy(const MergeRequest& request, Duration now) {
  if (now - busy_since_ > 2 * merge_interval_) {
    busy_before_ = std::exchange(busy_origins_, {}).size();
    busy_since_ = now;
  }
  if (!request.deltas.empty()) busy_origins_.insert(request.deltas.back()->origin);
}

LedgerChanges Ledger::changes_since(std::uint64_t version) const {
  LedgerChanges changes{.position = position()};
  if (version >= position().version) return changes;
  if (catalogue_version_ > version) changes.catalogue = {.restores = contents_.history.restores};
  for (const auto& [name, entry] : contents_.models) {
    if (changes.catalogue) changes.catalogue->models.push_back(name);
    if (versions_.at(name).definition > version) {
      changes.models[name] = {entry.epoch, entry.definition->source, entry.statistics};
    } else if (SufficientStatistics totals = changed_blocks(name, version); !totals.empty()) {
      changes.models[name] = {entry.epoch, std::nullopt, std::move(totals)};
    }
  }
  return changes;
}

SufficientStatistics Ledger::changed_blocks(const std::string& model, std::uint64_t version) const {
  SufficientStatistics changed;
  for (const auto& [name, versions] : versions_.at(model).sections) {
    if (versions.any <= version) continue;
    const Section& total = contents_.models.at(model).statistics.at(name);
    Section& section = changed[name];
    // A node whose basis lost to this one starts the section afresh, and needs all of it.
    if (versions.basis > version) {
      section = total;
      continue;
    }
    section.basis = total.basis;
    for (const auto& [id, changed_at] : versions.blocks) {
      if (changed_at > version) section.blocks.insert(section.blocks.end(), *total.blocks.find(id));
    }
  }
  return changed;
}

void Ledger::define(const Definition& definition) {
  const auto found = contents_.models.find(definition->name());
  if (found == contents_.models.end()) return restore(definition, {});
  Entry& entry = found->second;
  entry.definition = definition;
  drop_unowned_sections(entry.statistics, *definition);
  mark_defined(definition->name());
}

void Ledger::remove(std::string_view name) {
  const std::string key(name);
  contents_.models.erase(key);
  versions_.erase(key);
  catalogue_version_ = next_version();
}

void Ledger::drop_blocks(const std::string& model, const BlockNames& blocks) {
  for (auto& [name, section] : contents_.models.at(model).statistics) {
    const auto dropped = blocks.find(name);
    if (dropped == blocks.end()) continue;
    std::erase_if(section.blocks,
                  [&](const auto& block) { return dropped->second.contains(block.first.name); });
  }
  mark_defined(model);
}

void Ledger::restore(const Definition& definition, SufficientStatistics statistics) {
  contents_.models[definition->name()] = {definition, draw(), std::move(statistics)};
  mark_defined(definition->name());
}

void Ledger::refound() {
  append_bounded(contents_.history.restores, draw(), kRestoresKept);
  catalogue_version_ = next_version();
}

void Ledger::release_origins(std::string_view owner) {
  for (auto& [origin, record] : contents_.origins) {
    if (record.owner != owner) continue;
    record.owner.clear();
    changed_origins_.insert(origin);
  }
}

std::set<std::uint64_t> Ledger::take_changed_origins() {
  return std::exchange(changed_origins_, {});
}

void Ledger::mark_defined(const std::string& model) {
  catalogue_version_ = next_version();
  versions_[model] = {.definition = catalogue_version_};
}

std::uint64_t Ledger::draw() { return random_at(position().run, draws_++); }

}  // namespace fedbandit
