#pragma once

#include <functional>

#include "common/net/router.h"
#include "service/model_admin.h"
#include "service/server.h"

namespace fedbandit {

// A handler for a request that writes: it is refused while the disk fails, and otherwise answered
// with what `change` returns once that is on disk.
HttpHandler durably(Server& server, std::function<HttpResponse(HttpRequest&)> change);

// Checkpoints, and changes of definition.
void add_admin_routes(Router& router, Server& server, CheckpointManager& checkpoints,
                      ModelAdmin& admin);

}  // namespace fedbandit
