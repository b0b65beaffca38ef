#include "coordinator/membership.h"

#include <array>
#include <format>
#include <set>
#include <utility>

#include "common/wire/message.h"
#include "common/wire/stored.capnp.h"

namespace fedbandit {
namespace {

constexpr const char* kMemberPrefix = "member/";
constexpr const char* kRetiredPrefix = "retired/";
constexpr auto kLongestAbsence = std::chrono::days(90);

void measure_rate(Member& member, std::uint64_t decisions, Duration now) {
  const std::chrono::duration<double> elapsed = now - member.counted_at;
  const bool restarted = !member.last_heard || decisions < member.decisions;
  if (!restarted && elapsed < std::chrono::seconds(1)) return;
  member.decisions_per_second =
      restarted ? 0 : static_cast<double>(decisions - member.decisions) / elapsed.count();
  member.decisions = decisions;
  member.counted_at = now;
}

}  // namespace

std::string_view name_of(MemberState state) {
  constexpr std::array kNames{"online", "offline", "estranged", "refused", "revoked"};
  return kNames.at(std::to_underlying(state));
}

Membership::Membership(const Store& store, Duration merge_interval)
    : merge_interval_(merge_interval) {
  store.for_each_value(ColumnFamily::state, kMemberPrefix, [this](std::string_view bytes) {
    read_message<wire::Member>(bytes, [this](wire::Member::Reader in) {
      members_[in.getKey()] = {.key = in.getKey(),
                               .name = in.getName(),
                               .revoked = in.getRevoked(),
                               .last_seen = WallTime(Duration(in.getLastSeenMs()))};
    });
  });
  store.for_each_value(ColumnFamily::state, kRetiredPrefix,
                       [this](std::string_view digest) { retired_.emplace(digest); });
}

std::optional<Refusal> Membership::admit(const std::string& key, bool knows_join_secret) const {
  const auto found = members_.find(key);
  if (found != members_.end() && found->second.revoked) {
    return Refusal{Code::forbidden,
                   "this node was revoked; to enrol it again, delete identity.pem from its data "
                   "directory and give it the coordinator's new join token"};
  }
  if (found != members_.end() || knows_join_secret) return std::nullopt;
  return Refusal{Code::unauthorized,
                 "this node is not enrolled; give --join-token-file the coordinator's join token"};
}

const Member& Membership::record(const std::string& key, const std::string& address,
                                 const MergeRequest& request, Verdict verdict, Now now) {
  Member& member = members_[key];
  member.key = key;
  member.address = address;
  member.verdict = verdict;
  if (request.introduction) member.name = request.introduction->name;
  // The stored time need only be good to the day.
  using std::chrono::days;
  if (request.introduction || floor<days>(member.last_seen) != floor<days>(now.wall)) {
    changed_.insert(key);
  }
  measure_rate(member, request.decisions, now.steady);
  member.last_seen = now.wall;
  member.last_heard = now.steady;
  return member;
}

const Member& Membership::revoke(std::string_view node) {
  constexpr std::size_t kShortestKey = 8;
  std::vector<Member*> matches;
  for (auto& [key, member] : members_) {
    const bool by_key = node.size() >= kShortestKey && key.starts_with(node);
    if (!member.revoked && (member.name == node || by_key)) matches.push_back(&member);
  }
  if (matches.size() != 1) {
    throw Error(
        matches.empty() ? Code::not_found : Code::conflict,
        std::format("node: {} matches {} nodes; give a name or a key from `fedbandit status`",
                    quote(node), matches.size()));
  }
  matches.front()->revoked = true;
  changed_.insert(matches.front()->key);
  return *matches.front();
}

void Membership::expire(Now now) {
  std::erase_if(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    // Where it can be avoided, a clock that jumps must not shut members out.
    const Duration absence =
        member.last_heard ? now.steady - *member.last_heard : now.wall - member.last_seen;
    if (member.revoked || absence < kLongestAbsence) return false;
    changed_.insert(member.key);
    return true;
  });
}

void Membership::retire(const std::string& digest) {
  if (retired_.insert(digest).second) newly_retired_.push_back(digest);
}

MemberState Membership::state(const Member& member, Duration now) const {
  if (member.revoked) return MemberState::revoked;
  // A node that is turned away backs off for up to two seconds.
  const Duration silence = 2 * merge_interval_ + std::chrono::milliseconds(2500);
  if (!member.last_heard || now - *member.last_heard > silence) return MemberState::offline;
  if (member.verdict == Verdict::merged) return MemberState::online;
  return member.verdict == Verdict::estranged ? MemberState::estranged : MemberState::refused;
}

std::vector<std::string> Membership::lagging(Duration now) const {
  std::set<std::string> names;
  for (const auto& [key, member] : members_) {
    if (!member.revoked && state(member, now) != MemberState::online) names.insert(member.name);
  }
  return {names.begin(), names.end()};
}

void Membership::save(WriteBatch& batch) {
  for (const std::string& digest : std::exchange(newly_retired_, {})) {
    batch.put(ColumnFamily::state, kRetiredPrefix + digest, digest);
  }
  for (const std::string& key : std::exchange(changed_, {})) {
    const auto found = members_.find(key);
    if (found == members_.end()) {
      batch.erase(ColumnFamily::state, kMemberPrefix + key);
      continue;
    }
    const Member& member = found->second;
    batch.put(ColumnFamily::state, kMemberPrefix + key, write_message<wire::Member>([&](auto out) {
                out.setKey(as_text(member.key));
                out.setName(as_text(member.name));
                out.setRevoked(member.revoked);
                out.setLastSeenMs(member.last_seen.time_since_epoch().count());
              }));
  }
}

}  // namespace fedbandit
