#pragma once

#include "common/net/router.h"
#include "node/node.h"
#include "service/server.h"

namespace fedbandit {

// GET /v1/log
void add_log_route(Router& router, Server& server, Node& node);

}  // namespace fedbandit
