#include "coordinator/merge_handler.h"

#include <spdlog/spdlog.h>

#include <format>
#include <utility>

#include "common/base/names.h"
#include "common/wire/merge_codec.h"

namespace fedbandit {
namespace {

MergeReply refused(std::string reason) {
  return {.verdict = Verdict::refused, .reason = std::move(reason)};
}

std::string refusal_for(const Refusal& fault) {
  return encode(refused("the coordinator cannot write: " + fault.message));
}

}  // namespace

void MergeHandler::take(const Sender& sender, std::string_view message, Now now, Reply reply) {
  if (const Disk::Fault fault = disk_.fault()) return reply(refusal_for(*fault));
  owed_.push_back({std::move(reply), encode(merge(sender, message, now))});
  ++traffic_.merges;
  traffic_.bytes_received += message.size();
  traffic_.bytes_sent += owed_.back().message.size();
}

MergeReply MergeHandler::merge(const Sender& sender, std::string_view message, Now now) {
  const auto known = members_.members().find(sender.key);
  const bool was_online = known != members_.members().end() &&
                          members_.state(known->second, now.steady) != MemberState::offline;
  const Verdict last_verdict = was_online ? known->second.verdict : Verdict::merged;

  MergeRequest request;
  MergeReply reply;
  try {
    MergeRequest decoded = decode_merge_request(message);
    if (decoded.introduction) check_plain_name(decoded.introduction->name, "--name");
    request = std::move(decoded);
    reply = ledger_.ledger().merge(request, sender.key, now.steady);
    reply.personalizer_model = personalizer_model_;
  } catch (const Error& error) {
    reply = refused(error.what());
  }

  const Member& member = members_.record(sender.key, sender.address, request, reply.verdict, now);
  if (reply.verdict != Verdict::merged) {
    reply.reason = std::format("node {} at {} cannot merge: {}", quote(member.name), member.address,
                               reply.reason);
    if (reply.verdict != last_verdict) spdlog::warn("{}", reply.reason);
  } else if (!was_online || last_verdict != Verdict::merged) {
    spdlog::info("node {} merges from {}", member.name, member.address);
  }
  return reply;
}

void MergeHandler::flush() {
  if (syncing_ || owed_.empty()) return;
  syncing_ = true;
  commit({});
  disk_.after(Durability::synced, [this, owed = std::exchange(owed_, {})](const auto& fault) {
    for (const Owed& one : owed) fault ? one.reply(refusal_for(*fault)) : one.reply(one.message);
    syncing_ = false;
    flush();
  });
}

void MergeHandler::commit(WriteBatch batch) {
  ledger_.save(batch);
  members_.save(batch);
  disk_.submit(std::move(batch));
}

}  // namespace fedbandit
