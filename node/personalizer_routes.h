#pragma once

#include "common/net/router.h"
#include "node/dispatcher.h"

namespace fedbandit {

// Azure Personalizer's rank, reward and activate, served by one model.
void add_personalizer_routes(Router& router, Dispatcher& dispatcher, const Node& node,
                             const Config& config);

}  // namespace fedbandit
