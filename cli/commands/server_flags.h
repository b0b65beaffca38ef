#pragma once

#include "cli/arguments/command.h"
#include "service/server.h"

namespace fedbandit {

// The flags of both `node` and `coordinator`. The options' values are the defaults.
void add_server_flags(Command command, ServerOptions& options, const std::string& listen_help);

}  // namespace fedbandit
