#pragma once

#include <utility>

#include "common/net/link_server.h"
#include "coordinator/join_token_file.h"
#include "coordinator/merge_handler.h"
#include "service/server.h"

namespace fedbandit {

// The coordinator's end of the nodes' link: lets members in, and carries their merges to the
// handler.
class MergeService {
 public:
  MergeService(Server& server, StoredLedger& ledger, Membership& members, MergeHandler& handler);

  // Shuts a node out. The join token is replaced as well, since that node has seen it.
  const Member& revoke(std::string_view node);

  [[nodiscard]] LinkServer& link() { return link_; }
  [[nodiscard]] const std::filesystem::path& join_token_file() const { return join_token_.path(); }

 private:
  LinkServerSettings link_settings();
  void load_join_token();
  void on_request(const LinkPeer& peer, Frame frame, LinkReply reply);

  Server& server_;
  StoredLedger& ledger_;
  Membership& members_;
  MergeHandler& handler_;
  Identity identity_;
  JoinTokenFile join_token_;
  LinkServer link_;
};

}  // namespace fedbandit
