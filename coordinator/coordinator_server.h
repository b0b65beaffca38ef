#pragma once

#include "service/server.h"

namespace fedbandit {

// Serves until SIGTERM or SIGINT, then drains, checkpoints and syncs. Throws Error.
void run_coordinator(const ServerOptions& options);

}  // namespace fedbandit
