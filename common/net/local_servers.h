#pragma once

#include <filesystem>
#include <optional>

#include "common/net/address.h"

// A server leaves a record of its HTTP port in $XDG_STATE_HOME/fedbandit, so that its user's
// commands can find its token. The record holds no secret, and counts only while the server has it
// locked: once the server is gone, someone else may be listening there.

namespace fedbandit {

struct LocalServer {
  Address address;  // An IP address.
  bool tls = false;
  std::filesystem::path token_file;
};

// It must not outlive the port.
class LocalServerRecord {
 public:
  // Also removes the records of servers that have died. Throws Error.
  explicit LocalServerRecord(const LocalServer& server);
  LocalServerRecord(const LocalServerRecord&) = delete;
  LocalServerRecord& operator=(const LocalServerRecord&) = delete;
  ~LocalServerRecord();

 private:
  std::string path_;
  int descriptor_;
};

// The running server of this user that `address` leads to, if any. Connect to the address that is
// returned, since a name's other addresses may be someone else's.
std::optional<LocalServer> find_local_server(const Address& address);

}  // namespace fedbandit
