#pragma once

#include "common/net/router.h"
#include "service/checkpoint_manager.h"
#include "service/reporter.h"
#include "service/server.h"

namespace fedbandit {

// GET /metrics: what both roles measure, and what the reporter adds.
void add_metrics_route(Router& router, const Server& server, const ModelHost& host,
                       const Reporter& reporter, const CheckpointManager& checkpoints);

}  // namespace fedbandit
