#include "node/node_state.h"

#include "common/wire/merge_codec.h"
#include "common/wire/message.h"
#include "common/wire/stored.capnp.h"

namespace fedbandit {
namespace {

constexpr const char* kStateKey = "node";
constexpr const char* kUptimeKey = "uptime";
constexpr const char* kOutboxPrefix = "outbox/";

std::string outbox_key(std::size_t index) { return kOutboxPrefix + number_key(index); }

NodeState decode(wire::NodeState::Reader in) {
  NodeState state{.sync = {.seen = {in.getSeenRun(), in.getSeenVersion()},
                           .origin = in.getOrigin(),
                           .sealed = in.getSealed(),
                           .personalizer_model = in.getPersonalizerModel(),
                           .former_personalizer_model = in.getFormerPersonalizerModel()},
                  .run = in.getRun(),
                  .journal_start = in.getJournalStart(),
                  .journal_pending = in.getJournalPending(),
                  .journal_learnt = in.getJournalLearnt()};
  decode_numbers(in.getRestores(), state.sync.restores);
  for (const auto joiner : in.getJoiners()) {
    state.joiners[joiner.getModel()] = {joiner.getFirstSerial(), joiner.getVoidBefore()};
  }
  return state;
}

void encode(const NodeState& state, wire::NodeState::Builder out) {
  out.setSeenRun(state.sync.seen.run);
  out.setSeenVersion(state.sync.seen.version);
  encode_numbers(state.sync.restores, out.initRestores(length_of(state.sync.restores)));
  out.setOrigin(state.sync.origin);
  out.setSealed(state.sync.sealed);
  out.setPersonalizerModel(as_text(state.sync.personalizer_model));
  out.setFormerPersonalizerModel(as_text(state.sync.former_personalizer_model));
  out.setRun(state.run);
  out.setJournalStart(state.journal_start);
  out.setJournalPending(state.journal_pending);
  out.setJournalLearnt(state.journal_learnt);
  encode_each(state.joiners, out.initJoiners(length_of(state.joiners)),
              [](const auto& joiner, auto entry) {
                entry.setModel(as_text(joiner.first));
                entry.setFirstSerial(joiner.second.first_serial);
                entry.setVoidBefore(joiner.second.void_before);
              });
}

}  // namespace

NodeState NodeStateStore::load(const Store& store) {
  const std::optional<std::string> stored = store.get(ColumnFamily::state, kStateKey);
  if (!stored) return {};
  NodeState state = read_message<wire::NodeState>(*stored, [](auto in) { return decode(in); });
  store.for_each_value(ColumnFamily::state, kOutboxPrefix, [this](std::string_view bytes) {
    saved_outbox_.push_back(read_message<wire::Delta>(
        bytes, [](auto in) { return std::make_shared<Delta>(fedbandit::decode(in)); }));
  });
  state.sync.outbox = saved_outbox_;
  const std::optional<std::string> uptime = store.get(ColumnFamily::state, kUptimeKey);
  if (!uptime) throw Error(Code::internal, "storage is damaged: the node's uptime is missing");
  state.uptime = Duration(key_number(*uptime));
  return state;
}

void NodeStateStore::save(const NodeState& state, WriteBatch& batch) {
  batch.put(ColumnFamily::state, kStateKey,
            write_message<wire::NodeState>([&](auto out) { encode(state, out); }));
  save_uptime(state.uptime, batch);
  const auto& outbox = state.sync.outbox;
  for (std::size_t i = 0; i < outbox.size(); ++i) {
    if (i < saved_outbox_.size() && saved_outbox_[i] == outbox[i]) continue;
    batch.put(ColumnFamily::state, outbox_key(i),
              write_message<wire::Delta>([&](auto out) { fedbandit::encode(*outbox[i], out); }));
  }
  for (std::size_t i = outbox.size(); i < saved_outbox_.size(); ++i) {
    batch.erase(ColumnFamily::state, outbox_key(i));
  }
  saved_outbox_ = outbox;
}

void NodeStateStore::save_uptime(Duration uptime, WriteBatch& batch) {
  batch.put(ColumnFamily::state, kUptimeKey, number_key(uptime.count()));
}

}  // namespace fedbandit
