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
      join_token_file_(server.file("join-token", server.options.join_token_file)),
      link_(server.loop, link_settings()) {}

LinkServerSettings MergeService::link_settings() {
  const JoinToken token = JoinToken::parse(load_or_create_secret(
      join_token_file_, JoinToken{identity_.fingerprint, random_token()}.text()));
  if (!token.pin.empty() && token.pin != identity_.fingerprint) {
    throw Error(
        std::format("{} pins the key of another coordinator; delete it to get a new join "
                    "token, or put back that coordinator's identity.pem",
                    join_token_file_.string()));
  }
  return {.address = Address::parse(server_.options.listen),
          .identity = identity_,
          .join_secret = token.secret,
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
  handler_.commit({});
  spdlog::warn("node {} is revoked", member.name);

  const JoinToken token{identity_.fingerprint, random_token()};
  link_.set_join_secret(token.secret);
  try {
    replace_secret(join_token_file_, token.text());
  } catch (const Error& error) {
    throw Error(Code::conflict, std::format("the node is revoked, but the join token could not be "
                                            "replaced ({}); replace it before the next restart",
                                            error.what()));
  }
  return member;
}

}  // namespace fedbandit
