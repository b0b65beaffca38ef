#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "coordinator/membership.h"
#include "coordinator/stored_ledger.h"
#include "storage/disk.h"

namespace fedbandit {

struct MergeTraffic {
  std::uint64_t merges = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;
};

// Answers the nodes' merges. A reply leaves only when the ledger that it describes is on disk, and
// the merges that arrive during one sync share the next. Owns no socket, clock or thread.
class MergeHandler {
 public:
  struct Sender {
    std::string key;  // One that it has proved to hold.
    std::string address;
  };
  using Reply = std::function<void(std::string_view message)>;

  MergeHandler(StoredLedger& ledger, Membership& members, Disk& disk,
               std::string personalizer_model)
      : ledger_(ledger),
        members_(members),
        disk_(disk),
        personalizer_model_(std::move(personalizer_model)) {}

  // The reply waits for a flush().
  void take(const Sender& sender, std::string_view message, Now now, Reply reply);
  // Sends the replies that are owed, once they are durable.
  void flush();
  // Submits the batch, with all changes to the ledger and the members.
  void commit(WriteBatch batch);

  [[nodiscard]] const MergeTraffic& traffic() const { return traffic_; }

 private:
  struct Owed {
    Reply reply;
    std::string message;
  };

  MergeReply merge(const Sender& sender, std::string_view message, Now now);

  StoredLedger& ledger_;
  Membership& members_;
  Disk& disk_;
  std::string personalizer_model_;
  std::vector<Owed> owed_;
  bool syncing_ = false;
  MergeTraffic traffic_;
};

}  // namespace fedbandit
