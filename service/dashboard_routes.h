#pragma once

#include "common/net/router.h"
#include "service/history.h"
#include "service/model_host.h"

namespace fedbandit {

// The page, which holds no data and so needs no token, and the history that it draws.
void add_dashboard_routes(Router& router, const ModelHost& host, const History& history);

}  // namespace fedbandit
