#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "learner/merge/merge.h"
#include "storage/store.h"

namespace fedbandit {

struct Member {
  std::string key;  // The fingerprint of its key pair. Names may repeat, but keys do not.
  std::string name;
  bool revoked = false;
  WallTime last_seen;

  // These are known only for this run.
  std::string address;
  std::optional<Duration> last_heard;
  Verdict verdict = Verdict::merged;
  double decisions_per_second = 0;
  std::uint64_t decisions = 0;  // As counted at `counted_at`.
  Duration counted_at{};
};

enum class MemberState : std::uint8_t { online, offline, estranged, refused, revoked };

std::string_view name_of(MemberState state);

// The nodes that have enrolled. No I/O: changes come out of save().
class Membership {
 public:
  Membership(const Store& store, Duration merge_interval);

  // A node enrols with the join secret, and is known by its key from then on.
  [[nodiscard]] std::optional<Refusal> admit(const std::string& key, bool knows_join_secret) const;
  const Member& record(const std::string& key, const std::string& address,
                       const MergeRequest& request, Verdict verdict, Now now);
  // `node` is a name or the start of a key. Throws Error unless it singles out one member.
  const Member& revoke(std::string_view node);
  // Forgets those that have been away so long that they need the join token again.
  void expire(Now now);

  // Join secrets that must never let a node in again, by their digests.
  void retire(const std::string& digest);
  [[nodiscard]] bool is_retired(const std::string& digest) const {
    return retired_.contains(digest);
  }

  [[nodiscard]] const ByName<Member>& members() const { return members_; }
  [[nodiscard]] MemberState state(const Member& member, Duration now) const;
  // The names of the nodes whose latest learning the ledger may lack.
  [[nodiscard]] std::vector<std::string> lagging(Duration now) const;

  void save(WriteBatch& batch);

 private:
  ByName<Member> members_;
  std::set<std::string> changed_;
  std::set<std::string> retired_;
  std::vector<std::string> newly_retired_;
  Duration merge_interval_;
};

}  // namespace fedbandit
