#include "node/sync_client.h"

#include <spdlog/spdlog.h>

#include <array>
#include <utility>

#include "common/wire/merge_codec.h"
#include "node/durable.h"

namespace fedbandit {

using State = UplinkStatus::State;

std::string_view name_of(State state) {
  constexpr std::array kNames{"connecting", "merging", "offline", "estranged", "refused"};
  return kNames.at(std::to_underlying(state));
}

SyncClient::SyncClient(Node& node, CheckpointManager& checkpoints, Disk& disk,
                       std::string coordinator)
    : node_(node),
      checkpoints_(checkpoints),
      disk_(disk),
      schedule_(node.settings().run),
      status_{.coordinator = std::move(coordinator)} {
  node_.update([&](Replica& replica) { replica.start_run(node_.settings().run); });
}

void SyncClient::begin_merge(Send send) {
  exchanging_ = true;
  if (const Disk::Fault fault = disk_.fault()) return send(fault, {});
  const MergeRequest request = node_.begin_merge(status_.state != State::merging);
  commit_node(node_, disk_);
  std::string message = encode(request);
  status_.bytes_sent += message.size();
  if (request.deltas.empty()) return send(std::nullopt, std::move(message));
  // A delta that was sent but lost in a power cut would be sealed again, with more in it.
  disk_.after(Durability::synced,
              [send = std::move(send), message = std::move(message)](const auto& fault) mutable {
                send(fault, std::move(message));
              });
}

void SyncClient::take_reply(std::string_view message, Now now) {
  status_.bytes_received += message.size();
  try {
    MergeReply reply = decode_merge_reply(message);
    if (reply.verdict == Verdict::merged) return finish_merge(std::move(reply), now);
    go_on_alone(reply.verdict == Verdict::estranged ? State::estranged : State::refused,
                reply.reason, now);
  } catch (const Error& error) {
    go_on_alone(State::refused, std::string("the coordinator's reply is unusable: ") + error.what(),
                now);
  }
}

void SyncClient::finish_merge(MergeReply reply, Now now) {
  if (!node_.replica().awaits(reply)) throw Error("it answers another request");
  if (node_.replica().would_drop_own_learning(reply)) {
    WriteBatch batch;
    spdlog::warn("the coordinator's models replace this node's, which are kept in checkpoint {}",
                 checkpoints_.save_present("before-join", now.wall, batch));
    disk_.submit(std::move(batch));
  }
  const Duration interval = reply.interval;
  node_.finish_merge(std::move(reply));
  commit_node(node_, disk_);

  if (status_.state != State::merging) spdlog::info("merging with {}", status_.coordinator);
  status_.state = State::merging;
  status_.problem.clear();
  status_.last_merge = now;
  ++status_.merges;
  schedule_.on_success(now.steady, interval);
  exchanging_ = false;
}

void SyncClient::fail(const Refusal& refusal, Now now) {
  go_on_alone(refusal.code == Code::unavailable ? State::offline : State::refused, refusal.message,
              now);
}

void SyncClient::go_on_alone(State state, const std::string& problem, Now now) {
  if (problem != status_.problem) spdlog::warn("going on alone: {}", problem);
  status_.state = state;
  status_.problem = problem;
  schedule_.on_failure(now.steady);
  exchanging_ = false;
}

}  // namespace fedbandit
