#pragma once

#include "common/net/router.h"
#include "service/model_host.h"
#include "service/reporter.h"
#include "service/server.h"

namespace fedbandit {

// Health, the process's status, and what each model has learnt.
void add_status_routes(Router& router, const Server& server, const ModelHost& host,
                       const Reporter& reporter);

}  // namespace fedbandit
