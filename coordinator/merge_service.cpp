#include "coordinator/merge_service.h"

#include <spdlog/spdlog.h>

#include <format>
#include <utility>

namespace fedbandit {

MergeService::MergeService(Server& server, StoredLedger& ledger, Membership& members,
                           MergeHandler& handler)
    : server_(server),
      ledger_(ledger),
      members_(members),
      handler_(handler),
      identity_(Identity::load_or_create(server.file("identity.pem"))),
      join_token_(server.file("join-token", server.options.join_token_file),
                  server.file("join-token"), identity_.fingerprint, members),
      link_(server.loop, link_settings()) {
  server.on_hangup("join token", [this] { load_join_token(); });
}

void MergeService::load_join_token() {
  join_token_.load();
  link_.set_join_secret(join_token_.secret());
}

LinkServerSettings MergeService::link_settings() {
  return {.address = Address::parse(server_.options.listen),
          .identity = identity_,
          .join_secret = join_token_.secret(),
          .limits = server_.config.limits,
          .admit =
              [this](const LinkPeer& peer) {
                return members_.admit(peer.fingerprint, peer.knows_join_secret);
              },
          .on_request = std::bind_front(&MergeService::on_request, this)};
}

void MergeService::on_request(const LinkPeer& peer, Frame frame, LinkReply reply) {
  handler_.take({peer.fingerprint, peer.address.host}, bytes_of(frame), Now::read(),
                std::move(reply));
  // The merges that arrive in one turn of the loop share a write.
  server_.loop.defer([this] { handler_.flush(); });
}

const Member& MergeService::revoke(std::string_view node) {
  const Member& member = members_.revoke(node);
  ledger_.ledger().release_origins(member.key);
  link_.disconnect(member.key);
  link_.set_join_secret({});
  join_token_.retire();
  handler_.commit({});
  spdlog::warn("node {} is revoked", member.name);

  try {
    load_join_token();
  } catch (const Error& error) {
    throw Error(Code::unavailable,
                std::format("the node is revoked, but no other can enrol until this is "
                            "mended and the coordinator gets SIGHUP: {}",
                            error.what()));
  }
  return member;
}

}  // namespace fedbandit
