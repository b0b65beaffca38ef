#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/net/link_server.h"
#include "coordinator/membership.h"
#include "coordinator/stored_ledger.h"
#include "service/server.h"

namespace fedbandit {

struct MergeTraffic {
  std::uint64_t merges = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;
};

// The coordinator's end of the nodes' link. A reply leaves only when the ledger that it describes
// is on disk, and the merges that arrive during one sync share the next.
class MergeService {
 public:
  MergeService(Server& server, StoredLedger& ledger, Membership& members);

  // Submits the batch, with all changes to the ledger and the members.
  void commit(WriteBatch batch);
  // Shuts a node out. The join token is replaced as well, since that node has seen it.
  const Member& revoke(std::string_view node);

  [[nodiscard]] LinkServer& link() { return link_; }
  [[nodiscard]] const std::filesystem::path& join_token_file() const { return join_token_file_; }
  [[nodiscard]] const MergeTraffic& traffic() const { return traffic_; }

 private:
  struct Owed {
    LinkReply reply;
    std::string frame;
  };

  LinkServerSettings link_settings();
  void on_request(const LinkPeer& peer, Frame frame, LinkReply reply);
  MergeReply merge(const LinkPeer& peer, std::string_view message);
  void send_when_durable();

  Server& server_;
  StoredLedger& ledger_;
  Membership& members_;
  Identity identity_;
  std::filesystem::path join_token_file_;
  LinkServer link_;
  std::vector<Owed> owed_;
  bool syncing_ = false;
  MergeTraffic traffic_;
};

}  // namespace fedbandit
