#include "coordinator/stored_ledger.h"

#include <utility>

#include "common/wire/message.h"
#include "common/wire/stored.capnp.h"

namespace fedbandit {
namespace {

constexpr const char* kHistoryKey = "history";
constexpr const char* kOriginPrefix = "origin/";

std::string encode(const LedgerHistory& history) {
  return write_message<wire::LedgerHistory>([&](wire::LedgerHistory::Builder out) {
    encode_each(history.runs, out.initRuns(length_of(history.runs)), [](auto run, auto entry) {
      entry.setId(run.run);
      entry.setVersion(run.version);
    });
    encode_numbers(history.restores, out.initRestores(length_of(history.restores)));
  });
}

LedgerHistory decode_history(std::string_view bytes) {
  return read_message<wire::LedgerHistory>(bytes, [](wire::LedgerHistory::Reader in) {
    LedgerHistory history;
    for (const auto run : in.getRuns()) history.runs.push_back({run.getId(), run.getVersion()});
    decode_numbers(in.getRestores(), history.restores);
    return history;
  });
}

std::string encode(std::uint64_t origin, const OriginRecord& record) {
  return write_message<wire::Origin>([&](wire::Origin::Builder out) {
    out.setId(origin);
    out.setOwner(as_text(record.owner));
    out.setSequence(record.sequence);
    out.setVersion(record.version);
  });
}

}  // namespace

StoredLedger::StoredLedger(const Store& store, std::uint64_t run, Duration merge_interval,
                           const Limits& limits)
    : models_(limits),
      ledger_(run, merge_interval, load(store)),
      saved_version_(ledger_.position().version) {}

Ledger::Contents StoredLedger::load(const Store& store) {
  Ledger::Contents contents;
  if (const auto stored = store.get(ColumnFamily::state, kHistoryKey))
    contents.history = decode_history(*stored);
  store.for_each_value(ColumnFamily::state, kOriginPrefix, [&](std::string_view bytes) {
    read_message<wire::Origin>(bytes, [&](wire::Origin::Reader in) {
      contents.origins[in.getId()] = {in.getOwner(), in.getSequence(), in.getVersion()};
    });
  });
  model_store_.load(store, models_);
  for (const auto& [name, local] : models_) {
    contents.models[name] = {local.definition(), local.epoch, cluster_view(local.statistics)};
  }
  return contents;
}

void StoredLedger::save(WriteBatch& batch) {
  for (const std::uint64_t origin : ledger_.take_changed_origins()) {
    std::string key = kOriginPrefix + number_key(origin);
    if (const auto found = ledger_.origins().find(origin); found != ledger_.origins().end()) {
      batch.put(ColumnFamily::state, std::move(key), encode(origin, found->second));
    } else {
      batch.erase(ColumnFamily::state, std::move(key));
    }
  }
  const std::uint64_t version = ledger_.position().version;
  if (std::exchange(run_saved_, true) && version == saved_version_) return;
  LedgerChanges changes = ledger_.changes_since(std::exchange(saved_version_, version));
  models_.follow_definitions(changes);
  models_.adopt_totals(std::move(changes));
  model_store_.save(models_, batch);
  batch.put(ColumnFamily::state, kHistoryKey, encode(ledger_.history()));
}

}  // namespace fedbandit
