#include "node/uplink.h"

#include <utility>

namespace fedbandit {

Uplink::Uplink(Server& server, Node& node, CheckpointManager& checkpoints,
               const std::string& coordinator)
    : node_(node),
      link_(server.loop,
            {.coordinator = Address::parse(coordinator),
             .identity = Identity::load_or_create(server.file("identity.pem")),
             .join_token_file = server.file("join-token", server.options.join_token_file),
             .pin_file = server.file("coordinator-key"),
             .limits = server.config.limits}),
      client_(node, checkpoints, server.committer, coordinator),
      timer_(server.loop),
      finish_deadline_(server.loop) {}

void Uplink::poll() {
  if (finished_ ? !client_.exchanging() : client_.due(Now::read().steady)) begin_merge();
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
  final_merge_ =
      finished_ && node_.replica().joined() && node_.replica().sync_state().outbox.empty();
  client_.begin_merge([this](const Disk::Fault& fault, std::string request) {
    if (fault) return on_outcome(std::unexpected(*fault));
    link_.exchange(std::move(request), [this](const LinkOutcome& outcome) { on_outcome(outcome); });
  });
}

void Uplink::on_outcome(const LinkOutcome& outcome) {
  const Now now = Now::read();
  if (outcome) {
    client_.take_reply(bytes_of(*outcome), now);
  } else {
    client_.fail(outcome.error(), now);
  }
  const bool failed = status().state != UplinkStatus::State::merging;
  if (finished_ && (final_merge_ || failed)) return std::exchange(finished_, {})();
  timer_.start(client_.deadline() - now.steady, [this] { poll(); });
  poll();
}

}  // namespace fedbandit
