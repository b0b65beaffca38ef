#pragma once

#include "common/net/router.h"
#include "service/custodian.h"
#include "service/server.h"

namespace fedbandit {

// GET /metrics: what both roles measure, and what the host adds.
void add_metrics_route(Router& router, const Server& server, const Host& host,
                       const Custodian& custodian);

}  // namespace fedbandit
