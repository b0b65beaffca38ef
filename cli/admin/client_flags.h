#pragma once

#include <string>

#include "cli/arguments/command.h"
#include "common/net/port.h"

namespace fedbandit {

// The token and TLS flags of every command that talks to a server.
class ClientFlags {
 public:
  // This object must outlive the run.
  void add_to(Command command);
  [[nodiscard]] ClientSettings settings() const;

 private:
  std::string token_file_;
  ClientSettings settings_;
};

}  // namespace fedbandit
