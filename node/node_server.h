#pragma once

#include <cstdint>
#include <string>

#include "service/server.h"

namespace fedbandit {

struct NodeOptions {
  ServerOptions server;
  std::string name;         // The host's name and the stream port, if empty.
  std::string coordinator;  // Empty for a node that runs alone.
  std::uint64_t threads = 0;
  std::uint64_t seed = 0;
};

// Serves until SIGTERM or SIGINT, then drains, merges and syncs. Throws Error.
void run_node(const NodeOptions& options);

}  // namespace fedbandit
