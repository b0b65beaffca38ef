#include "coordinator/merge_service.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "common/base/names.h"
#include "common/wire/merge_codec.h"

namespace fedbandit {
namespace {

MergeReply refused(std::string reason) {
  return {.verdict = Verdict::refused, .reason = std::move(reason)};
}

}  // namespace

MergeService::MergeService(Server& server, StoredLedger& ledger, Membership& members)
    : server_(server),
      ledger_(ledger),
      members_(members),
      identity_(Identity::load_or_create(server.file("identity.pem"))),
      join_token_file_(server.file("join-token", server.options.join_token_file)),
      link_(server.loop, link_settings()) {}

LinkServerSettings MergeService::link_settings() {
  const JoinToken token = JoinToken::parse(load_or_create_secret(
      join_token_file_, JoinToken{identity_.fingerprint, random_token()}.text()));
  if (!token.pin.empty() && token.pin != identity_.fingerprint) {
    throw Error(
        fmt::format("{} pins the key of another coordinator; delete it to get a new join "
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
  if (const auto fault = server_.committer.fault()) return reply(encode(refused(fault->message)));
  owed_.push_back({std::move(reply), encode(merge(peer, bytes_of(frame)))});
  ++traffic_.merges;
  traffic_.bytes_received += frame.size_bytes();
  traffic_.bytes_sent += owed_.back().frame.size();
  if (!std::exchange(syncing_, true)) server_.loop.defer([this] { send_when_durable(); });
}

MergeReply MergeService::merge(const LinkPeer& peer, std::string_view message) {
  const Now now = Now::read();
  const auto known = members_.members().find(peer.fingerprint);
  const bool was_online = known != members_.members().end() &&
                          members_.state(known->second, now.steady) != MemberState::offline;
  const Verdict last_verdict = was_online ? known->second.verdict : Verdict::merged;

  MergeRequest request;
  MergeReply reply;
  try {
    MergeRequest decoded = decode_merge_request(message);
    if (decoded.introduction) check_plain_name(decoded.introduction->name, "--name");
    request = std::move(decoded);
    reply = ledger_.ledger().merge(request, peer.fingerprint, now.steady);
  } catch (const Error& error) {
    reply = refused(error.what());
  }

  const Member& member =
      members_.record(peer.fingerprint, peer.address.host, request, reply.verdict, now);
  if (reply.verdict != Verdict::merged) {
    reply.reason = fmt::format("node {} at {} cannot merge: {}", quote(member.name), member.address,
                               reply.reason);
    if (reply.verdict != last_verdict) spdlog::warn("{}", reply.reason);
  } else if (!was_online || last_verdict != Verdict::merged) {
    spdlog::info("node {} merges from {}", member.name, member.address);
  }
  return reply;
}

void MergeService::send_when_durable() {
  commit({});
  server_.committer.after(
      Durability::synced, [this, owed = std::exchange(owed_, {})](const auto& fault) {
        for (const Owed& one : owed)
          fault ? one.reply(encode(refused(fault->message))) : one.reply(one.frame);
        syncing_ = !owed_.empty();
        if (syncing_) send_when_durable();
      });
}

void MergeService::commit(WriteBatch batch) {
  ledger_.save(batch);
  members_.save(batch);
  server_.committer.submit(std::move(batch));
}

const Member& MergeService::revoke(std::string_view node) {
  const Member& member = members_.revoke(node);
  ledger_.ledger().release_origins(member.key);
  link_.disconnect(member.key);
  commit({});
  spdlog::warn("node {} is revoked", member.name);

  const JoinToken token{identity_.fingerprint, random_token()};
  link_.set_join_secret(token.secret);
  try {
    replace_secret(join_token_file_, token.text());
  } catch (const Error& error) {
    throw Error(Code::conflict, fmt::format("the node is revoked, but the join token could not be "
                                            "replaced ({}); replace it before the next restart",
                                            error.what()));
  }
  return member;
}

}  // namespace fedbandit
