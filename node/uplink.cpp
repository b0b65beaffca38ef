#include "node/uplink.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "common/wire/merge_codec.h"

namespace fedbandit {
namespace {

using State = UplinkStatus::State;

// Whether taking the ledger's models would drop learning that the ledger has never held: that of a
// node that ran alone with other models, or was estranged.
bool would_drop_own_learning(const Replica& replica, const LedgerChanges& changes, bool estranged) {
  if (replica.joined() && !estranged) return false;
  return std::any_of(replica.models().begin(), replica.models().end(), [&](const auto& named) {
    const auto& [name, local] = named;
    const auto change = changes.models.find(name);
    if (local.model->decisions() == 0 || !changes.catalogue) return false;
    if (estranged || change == changes.models.end()) return true;
    return change->second.source && change->second.source->toml != local.definition()->source.toml;
  });
}

}  // namespace

std::string_view name_of(State state) {
  constexpr std::array kNames{"connecting", "merging", "offline", "estranged", "refused"};
  return kNames.at(static_cast<std::size_t>(state));
}

Uplink::Uplink(Server& server, Node& node, Custodian& custodian, const std::string& coordinator)
    : server_(server),
      node_(node),
      custodian_(custodian),
      link_(server.loop,
            {.coordinator = Address::parse(coordinator),
             .identity = Identity::load_or_create(server.file("identity.pem")),
             .join_token_file = server.file("join-token", server.options.join_token_file),
             .pin_file = server.file("coordinator-key"),
             .limits = server.config.limits}),
      schedule_(node.settings().run),
      timer_(server.loop),
      status_{.coordinator = coordinator},
      finish_deadline_(server.loop) {
  node_.update([&](Replica& replica) { replica.start_run(node_.settings().run); });
}

void Uplink::poll() {
  if (exchanging_) return;
  if (finished_ || schedule_.due(Now::read().steady, node_.replica().urgent())) begin_merge();
}

void Uplink::finish(Task done) {
  constexpr Duration kPatience = std::chrono::seconds(3);
  finished_ = std::move(done);
  finish_deadline_.start(kPatience, [this] {
    if (finished_) std::exchange(finished_, {})();
  });
  poll();
}

void Uplink::begin_merge() {
  if (const auto fault = server_.committer.fault()) return fail(State::offline, fault->message);
  exchanging_ = true;
  final_merge_ =
      finished_ && node_.replica().joined() && node_.replica().sync_state().outbox.empty();
  MergeRequest request = node_.begin_merge(status_.state != State::merging);
  server_.committer.submit(node_.take_writes(server_.committer.unwritten_bytes()));
  const auto send = [this, request](const Committer::Fault& fault) {
    if (fault) return fail(State::offline, fault->message);
    std::string frame = encode(request);
    status_.bytes_sent += frame.size();
    link_.exchange(std::move(frame), [this](const LinkOutcome& outcome) { on_outcome(outcome); });
  };
  // A delta that was sent but lost in a power cut would be sealed again, with more in it.
  request.deltas.empty() ? send(std::nullopt) : server_.committer.after(Durability::synced, send);
}

void Uplink::on_outcome(const LinkOutcome& outcome) {
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
    return fail(refusal->code == Code::unavailable ? State::offline : State::refused,
                refusal->message);
  }
  const std::string_view frame = bytes_of(std::get<Frame>(outcome));
  status_.bytes_received += frame.size();
  try {
    take_reply(decode_merge_reply(frame));
  } catch (const Error& error) {
    fail(State::refused, std::string("the coordinator's reply is unusable: ") + error.what());
  }
}

void Uplink::take_reply(MergeReply reply) {
  if (reply.verdict != Verdict::merged) {
    return fail(reply.verdict == Verdict::estranged ? State::estranged : State::refused,
                reply.reason);
  }
  const Now now = Now::read();
  if (would_drop_own_learning(node_.replica(), reply.changes, status_.state == State::estranged)) {
    WriteBatch batch;
    spdlog::warn("the coordinator's models replace this node's, which are kept in checkpoint {}",
                 custodian_.save_present("before-join", now.wall, batch));
    server_.committer.submit(std::move(batch));
  }
  const Duration interval = reply.interval;
  if (!node_.finish_merge(std::move(reply))) throw Error("it answers another request");
  server_.committer.submit(node_.take_writes(server_.committer.unwritten_bytes()));

  if (status_.state != State::merging) spdlog::info("merging with {}", status_.coordinator);
  status_.state = State::merging;
  status_.problem.clear();
  status_.last_merge = now;
  ++status_.merges;
  schedule_.on_success(now.steady, interval);
  wait_for_next();
}

void Uplink::fail(State state, const std::string& problem) {
  if (problem != status_.problem) spdlog::warn("going on alone: {}", problem);
  status_.state = state;
  status_.problem = problem;
  final_merge_ = static_cast<bool>(finished_);
  schedule_.on_failure(Now::read().steady);
  wait_for_next();
}

void Uplink::wait_for_next() {
  exchanging_ = false;
  if (final_merge_ && finished_) return std::exchange(finished_, {})();
  timer_.start(schedule_.deadline() - Now::read().steady, [this] { poll(); });
  poll();
}

}  // namespace fedbandit
