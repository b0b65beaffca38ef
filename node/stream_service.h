#pragma once

#include "common/net/frame_server.h"
#include "node/dispatcher.h"

namespace fedbandit {

// Decide and reward over the stream protocol, common/wire/stream.capnp.
MakeFrameHandler stream_handlers(Dispatcher& dispatcher, const Node& node,
                                 const PortSettings& port);

}  // namespace fedbandit
