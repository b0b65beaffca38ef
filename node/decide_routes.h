#pragma once

#include "common/net/router.h"
#include "node/dispatcher.h"

namespace fedbandit {

// Decide and reward over HTTP.
void add_decide_routes(Router& router, Dispatcher& dispatcher, const NodeSettings& settings);

}  // namespace fedbandit
