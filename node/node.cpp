#include "node/node.h"

#include <algorithm>
#include <utility>

namespace fedbandit {

Node::Node(const Store& store, SpoolFile& spool, NodeSettings settings, Now now)
    : settings_(std::move(settings)), log_(store), spool_(spool, settings_.run) {
  const NodeState state = state_store_.load(store);
  replica_ = Replica(settings_.limits, state.sync);
  model_store_.load(store, replica_.models());
  recover(state);
  uptime_offset_ = uptime_ - now.steady;
}

void Node::recover(const NodeState& state) {
  for (const auto& [name, marks] : state.joiners) {
    joiners_.try_emplace(name, name, settings_, log_,
                         PendingTable(marks.first_serial, marks.void_before));
  }
  bind_joiners();
  uptime_ = state.uptime;

  Journal& journal = log_.journal();
  const auto take_record = [&](std::uint64_t position, std::string_view bytes) {
    read_message<wire::Record>(bytes, [&](wire::Record::Reader record) {
      uptime_ = std::max(uptime_, Duration(record.getUptimeMs()));
      const auto joiner = joiners_.find(view_of(record.getModel()));
      if (joiner == joiners_.end())
        throw Error(Code::internal, "the journal names an unknown model");
      joiner->second.recover(record, position, position >= state.journal_learnt);
    });
    return true;
  };
  const std::uint64_t end = journal.scan(state.journal_pending, take_record);
  if (end < state.journal_learnt)
    throw Error(Code::internal, "the journal is damaged: it ends early");
  journal.open(state.journal_start, end);
  journal.append_recovered(spool_.recover(state.run, end), take_record);
}

// Returns whether any model has changed.
bool Node::bind_joiners() {
  for (const auto& [name, local] : replica_.models())
    joiners_.try_emplace(name, name, settings_, log_);
  bool changed = false;
  for (auto& [name, joiner] : joiners_) changed |= joiner.bind(replica_.models().find(name));
  // A record makes sense only beside the model that it was made for.
  if (changed) spool_.break_off();
  return changed;
}

NodeTime Node::read_time(Now now) {
  uptime_ = now.steady + uptime_offset_;
  return {uptime_, now.wall};
}

void Node::serve(std::span<Call> calls, Now now) {
  const NodeTime time = read_time(now);
  // Rewards go first, so that the decisions beside them gain from them and form one batch. Only a
  // reward that might be for one of those decisions has to wait.
  bool named_decision = false;
  for (Call& call : calls) {
    if (call.refusal || call.kind == Call::Kind::none) continue;
    if (call.kind == Call::Kind::decide) {
      deciding_.push_back(&call);
      named_decision = named_decision || !call.request.id.empty();
    } else if (named_decision) {
      reporting_later_.push_back(&call);
    } else {
      report(call, time);
    }
  }
  decide_all(time);
  for (Call* call : reporting_later_) report(*call, time);
  reporting_later_.clear();
}

void Node::spool_records(std::size_t unwritten_bytes) {
  const Journal& journal = log_.journal();
  const std::uint64_t flushed = journal.end() - journal.tail().size();
  spool_.offer(journal.tail().substr(spool_.end() - flushed),
               flushed - std::min<std::uint64_t>(flushed, unwritten_bytes));
}

RewardJoiner& Node::joiner_of(const Call& call) {
  const auto found = joiners_.find(call.model);
  if (found == joiners_.end() || !found->second.has_model()) throw no_such_model(call.model);
  return found->second;
}

void Node::report(Call& call, NodeTime now) {
  try {
    joiner_of(call).report(call, now);
  } catch (const Error& error) {
    call.refusal = error.refusal();
  }
}

void Node::decide_all(NodeTime now) {
  const auto by_model = [](const Call* a, const Call* b) { return a->model < b->model; };
  if (!std::ranges::is_sorted(deciding_, by_model)) {
    std::ranges::stable_sort(deciding_, by_model);
  }
  for (auto first = deciding_.begin(); first != deciding_.end();) {
    const auto last = std::upper_bound(first, deciding_.end(), *first, by_model);
    try {
      joiner_of(**first).decide({first, last}, now, journal_full());
    } catch (const Error& error) {
      std::for_each(first, last, [&](Call* call) { call->refusal = error.refusal(); });
    }
    first = last;
  }
  deciding_.clear();
}

bool Node::journal_full() const {
  return log_.journal().end() - log_.journal().start() >= settings_.limits.log_bytes;
}

MergeRequest Node::begin_merge(bool introduce) {
  const std::uint64_t sealed = replica_.sync_state().sealed;
  MergeRequest request =
      replica_.begin_merge(introduce ? std::optional(settings_.name) : std::nullopt);
  state_due_ = state_due_ || replica_.sync_state().sealed != sealed;
  for (const auto& [name, joiner] : joiners_) request.decisions += joiner.traffic().decisions;
  return request;
}

bool Node::finish_merge(MergeReply reply) {
  // An idle node writes nothing.
  const SyncState& sync = replica_.sync_state();
  const bool news = reply.changes.position != sync.seen || !sync.outbox.empty();
  const bool new_setting = reply.personalizer_model != sync.personalizer_model;
  const bool merged = replica_.finish_merge(std::move(reply));
  merge_unsaved_ = merge_unsaved_ || (merged && news);
  const bool models_changed = bind_joiners();
  // A busy node saves at its next merge anyway, and a crash before then only loses this reply.
  state_due_ = state_due_ || models_changed || (merged && new_setting) ||
               (merge_unsaved_ && unsaved_journal() == 0);
  return merged;
}

void Node::tick(Now now) {
  read_time(now);
  for (auto& [name, joiner] : joiners_) {
    // While anything is pending the clock is saved, or a crash would reopen closed windows.
    uptime_due_ = uptime_due_ || joiner.pending().size() != 0;
    joiner.advance(uptime_);
  }
  // Only a save trims the journal, and a full one takes no record that would prompt it.
  state_due_ = state_due_ || save_pays() || journal_full();
}

std::uint64_t Node::unsaved_journal() const { return log_.journal().end() - saved_.journal_end; }

// A save waits until it would write no more than the journal has since the last, but not for long.
bool Node::save_pays() const {
  constexpr Duration kSoonest = std::chrono::seconds(2);
  constexpr Duration kLatest = std::chrono::seconds(30);
  const bool pressing = merge_unsaved_ || unsaved_journal() > saved_.bytes;
  return unsaved_journal() > 0 && uptime_ - saved_.uptime >= (pressing ? kSoonest : kLatest);
}

void Node::prepare_to_stop(Now now) {
  tick(now);
  state_due_ = true;
}

WriteBatch Node::take_writes(std::size_t unwritten_bytes, WriteBatch batch) {
  spool_records(unwritten_bytes);
  log_.flush(batch, unwritten_bytes);
  // So that a small journal is trimmed before it fills, however fast the traffic.
  const bool trim_due = unsaved_journal() > settings_.limits.log_bytes / 16;
  if (std::exchange(uptime_due_, false)) NodeStateStore::save_uptime(uptime_, batch);
  if (std::exchange(state_due_, false) || trim_due) save_state(batch);
  return batch;
}

void Node::save_state(WriteBatch& batch) {
  Journal& journal = log_.journal();
  const std::uint64_t end = journal.end();
  const std::size_t other_bytes = batch.bytes();
  const std::uint64_t kept = settings_.limits.log_bytes / 4 * 3;
  const bool trim = end - journal.start() > settings_.limits.log_bytes / 8 * 7;

  NodeState state{.sync = replica_.sync_state(),
                  .run = settings_.run,
                  .uptime = uptime_,
                  .journal_pending = end,
                  .journal_learnt = end};
  for (auto& [name, joiner] : joiners_) {
    const auto oldest = joiner.forget_before(trim ? end - kept : 0, uptime_);
    state.journal_pending = std::min(state.journal_pending, oldest.value_or(end));
    state.joiners[name] = {joiner.pending().first_serial(), joiner.pending().void_before()};
  }
  if (trim) journal.drop_before(std::min(end - kept, state.journal_pending), batch);
  state.journal_start = journal.start();
  state_store_.save(state, batch);
  model_store_.save(replica_.models(), batch);
  merge_unsaved_ = false;
  saved_ = {end, batch.bytes() - other_bytes, uptime_};
}

}  // namespace fedbandit
