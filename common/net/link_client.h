#pragma once

#include <expected>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "common/config/limits.h"
#include "common/net/address.h"
#include "common/net/event_loop.h"
#include "common/net/frame.h"
#include "common/net/identity.h"

namespace fedbandit {

struct LinkClientSettings {
  Address coordinator;
  Identity identity;
  // Read at each connection. It may be missing: a node that has enrolled needs it no longer.
  std::filesystem::path join_token_file;
  // Where the coordinator's fingerprint is kept once met. A pin in the token overrides it.
  std::filesystem::path pin_file;
  Limits limits;
  // An exchange fails when no byte has moved for this long, however long it takes in all.
  Duration patience = std::chrono::seconds{15};
};

// The reply, valid only during the callback, or why there is none: `unavailable` for the network,
// `unauthorized` for a wrong key or secret, or whatever the coordinator refused this node with.
using LinkOutcome = std::expected<Frame, Refusal>;

// A node's end of the link. It never retries: the caller decides when to try again.
class LinkClient {
 public:
  LinkClient(EventLoop& loop, LinkClientSettings settings);
  // The callback of an unfinished exchange is dropped.
  ~LinkClient();

  // Sends one whole frame, connecting first if need be. One exchange at a time. `done` is called
  // once, never from in here, and may start the next.
  void exchange(std::string request, std::function<void(const LinkOutcome&)> done);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace fedbandit
