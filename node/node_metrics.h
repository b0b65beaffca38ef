#pragma once

#include "node/dispatcher.h"
#include "node/uplink.h"
#include "service/metrics.h"

namespace fedbandit {

void measure_serving(Metrics& metrics, const Node& node, const Dispatcher& dispatcher);
// A node that has yet to merge counts its lag from `started`.
void measure_link(Metrics& metrics, const UplinkStatus& link, Now started);

}  // namespace fedbandit
