#pragma once

#include <string>

#include "cli/admin/client_flags.h"
#include "cli/arguments/command.h"
#include "common/net/http_client.h"

namespace fedbandit {

// How the commands that take --at reach a node or the coordinator. For a server that this user
// runs on this machine, whatever the flags leave out is looked up.
class AdminClient {
 public:
  // This object must outlive the run.
  void add_flags(Command command);

  // Returns the body. Throws Error with the server's own message unless the call succeeded.
  std::string send(const HttpCall& call) const;

 private:
  [[nodiscard]] HttpClient connect() const;

  std::string at_;
  ClientFlags client_;
};

// "?name=value&...", leaving out empty values.
std::string query_string(std::initializer_list<std::pair<const char*, std::string>> pairs);

}  // namespace fedbandit
