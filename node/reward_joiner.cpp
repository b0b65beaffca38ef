#include "node/reward_joiner.h"

#include <algorithm>
#include <format>

#include "common/wire/request_codec.h"
#include "learner/exp4/outcome.h"

namespace fedbandit {
namespace {

// The weights stand still during a batch. Beyond this size the kernels gain nothing.
constexpr std::size_t kLargestBatch = 64;

using Standing = PendingTable::Standing;

Refusal too_late(std::string_view id, Standing standing) {
  return {Code::gone,
          std::format("id: {} {}", quote(id),
                      standing == Standing::voided
                          ? "was decided before a restore, which dropped it"
                          : "is past its window; report sooner, or raise reward_window")};
}

}  // namespace

RewardJoiner::RewardJoiner(std::string_view model, const NodeSettings& settings, DecisionLog& log,
                           PendingTable pending)
    : settings_(settings),
      log_(log),
      ids_(settings.name, model, settings.run),
      seed_(hash(model, settings.seed)),
      pending_(std::move(pending)) {}

bool RewardJoiner::bind(const LocalModel* local) {
  const std::uint64_t incarnation = local == nullptr ? 0 : local->incarnation;
  const bool replaced = incarnation_ != incarnation;
  if (replaced && incarnation_ != 0) pending_.void_all();
  incarnation_ = incarnation;
  model_ = local == nullptr ? nullptr : local->model.get();
  if (local == nullptr || local->definition()->fingerprint == fingerprint_) return replaced;
  fingerprint_ = local->definition()->fingerprint;
  action_set_ = log_.register_action_set(local->definition()->actions);
  window_ = local->definition()->reward_window;
  return true;
}

void RewardJoiner::decide(std::span<Call* const> calls, NodeTime now, bool journal_full) {
  for (Call* call : calls) {
    const std::string& id = call->request.id;
    const auto same_id = [&id](const Call* other) { return other->request.id == id; };
    if (batch_.size() == kLargestBatch || (!id.empty() && std::ranges::any_of(batch_, same_id))) {
      decide_batch(now);
    }
    try {
      if (id.empty() || !answer_again(*call, now)) admit(*call, now, journal_full);
    } catch (const Error& error) {
      call->refusal = error.refusal();
    }
  }
  decide_batch(now);
}

bool RewardJoiner::answer_again(Call& call, NodeTime now) {
  const auto serial = pending_.find(call.request.id);
  if (!serial || pending_.standing(*serial, now.uptime) != Standing::open) return false;
  log_.read_decision(pending_.at(*serial).position, call);
  call.duplicate = true;
  return true;
}

void RewardJoiner::admit(Call& call, NodeTime now, bool journal_full) {
  model_->prepare(call.request, call.query);
  const auto refuse = [](std::string_view limit) {
    return Error(Code::too_many,
                 std::format("the decisions that await a reward have filled limits.{}; retry "
                             "later, shorten reward_window, or raise the limit",
                             limit));
  };
  if (journal_full) throw refuse("log_bytes");
  while (pending_.size() + batch_.size() >= settings_.limits.pending_decisions) {
    if (pending_.size() == 0 || !pending_.forget_oldest(now.uptime)) {
      throw refuse("pending_decisions");
    }
  }
  batch_.push_back(&call);
}

void RewardJoiner::decide_batch(NodeTime now) {
  if (batch_.empty()) return;
  queries_.clear();
  random_bits_.clear();
  decisions_.clear();
  for (Call* call : batch_) {
    random_bits_.push_back(random_at(seed_, pending_.next_serial() + queries_.size()));
    queries_.push_back(&call->query);
    decisions_.push_back(&call->decision);
  }
  model_->decide(queries_, random_bits_, decisions_);

  for (Call* call : batch_) {
    const std::uint64_t serial = pending_.next_serial();
    if (call->request.id.empty()) ids_.write(serial, call->request.id);
    call->expires_at = now.wall + window_;
    const std::uint64_t position = log_.add_decision(*call, serial, now, action_set_, window_);
    pending_.add(call->request.id, position, now.uptime + window_, call->deferred);
    if (!call->deferred) model_->count(call->query, call->decision);
  }
  traffic_.decisions += batch_.size();
  batch_.clear();
}

void RewardJoiner::report(Call& call, NodeTime now) {
  const std::string& id = call.request.id;
  const auto serial = pending_.find(id);
  if (!serial) {
    call.refusal = refuse_unknown(id);
    return;
  }
  const PendingTable::Entry& entry = pending_.at(*serial);
  const Standing standing = pending_.standing(*serial, now.uptime);
  const bool is_reward = call.kind == Call::Kind::reward;
  if (standing != Standing::voided && (is_reward ? entry.settled : !entry.deferred)) {
    call.duplicate = true;
    traffic_.duplicate += is_reward ? 1 : 0;
  } else if (standing != Standing::open) {
    call.refusal = too_late(id, standing);
    if (is_reward && standing == Standing::expired) model_->count_late();
    traffic_.late += is_reward ? 1 : 0;
  } else {
    learn_outcome(call, *serial);
    mark_outcome(call, *serial, log_.add_outcome(call, *serial, now));
    traffic_.applied += is_reward ? 1 : 0;
  }
}

Refusal RewardJoiner::refuse_unknown(std::string_view id) {
  const auto generated = GeneratedId::parse(id);
  if (generated && ids_.made(*generated) && generated->serial < pending_.first_serial()) {
    ++traffic_.late;
    const bool voided = generated->serial < pending_.void_before();
    if (!voided) model_->count_late();
    return too_late(id, voided ? Standing::voided : Standing::expired);
  }
  ++traffic_.unknown;
  if (generated && generated->node != settings_.name) {
    return {Code::misdirected, std::format("id: {} was decided by node {}; send it there",
                                           quote(id), quote(generated->node))};
  }
  return {Code::not_found, std::format("id: {} is unknown here; send it to the node and the model "
                                       "that decided it, within reward_window",
                                       quote(id))};
}

// Throws Error, having changed nothing, if the feedback does not fit the decision.
void RewardJoiner::learn_outcome(const Call& outcome, std::uint64_t serial) {
  const PendingTable::Entry& entry = pending_.at(serial);
  log_.read_decision(entry.position, recalled_);
  const Query& query = recalled_.query;
  const Decision& decision = recalled_.decision;
  if (outcome.kind == Call::Kind::reward) {
    if (entry.deferred) return check_feedback(query, decision, outcome.feedback);
    return model_->settle(query, decision, outcome.feedback);
  }
  const auto held = pending_.held_reward(serial);
  if (!held) return model_->count(query, decision);
  log_.read_feedback(*held, recalled_.feedback);
  model_->count_settled(query, decision, recalled_.feedback);
}

void RewardJoiner::mark_outcome(const Call& outcome, std::uint64_t serial, std::uint64_t position) {
  if (outcome.kind == Call::Kind::reward) return pending_.settle(serial, position);
  pending_.activate(serial);
}

void RewardJoiner::recover(wire::Record::Reader record, std::uint64_t position, bool learn) {
  const std::uint64_t serial = record.getSerial();
  if (serial < pending_.first_serial()) return;
  if (serial > pending_.next_serial() || record.isDecided() != (serial == pending_.next_serial())) {
    throw Error(Code::internal, std::format("the journal is damaged at byte {}", position));
  }
  if (record.isDecided()) {
    const auto decided = record.getDecided();
    pending_.add(view_of(decided.getRequest().getId()), position,
                 Duration(record.getUptimeMs() + decided.getWindowMs()), decided.getDeferred());
    if (!learn || decided.getDeferred()) return;
    log_.read_decision(record, recalled_);
    return model_->count(recalled_.query, recalled_.decision);
  }
  Call outcome{.kind = record.isSettled() ? Call::Kind::reward : Call::Kind::activate};
  if (learn) {
    if (record.isSettled()) decode(record.getSettled(), outcome.feedback);
    learn_outcome(outcome, serial);
  }
  mark_outcome(outcome, serial, position);
}

void RewardJoiner::advance(Duration uptime) {
  // For this long after its window, a reward is told that it is late rather than unknown.
  const Duration grace = std::max<Duration>(window_, std::chrono::minutes(1));
  pending_.advance(uptime, grace);
}

std::optional<std::uint64_t> RewardJoiner::forget_before(std::uint64_t position, Duration uptime) {
  while (pending_.size() != 0) {
    const std::uint64_t oldest = pending_.at(pending_.first_serial()).position;
    if (oldest >= position || !pending_.forget_oldest(uptime)) return oldest;
  }
  return std::nullopt;
}

}  // namespace fedbandit
