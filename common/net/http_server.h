#pragma once

#include <memory>

#include "common/net/event_loop.h"
#include "common/net/port.h"
#include "common/net/router.h"

namespace fedbandit {

// HTTP/1.1. Each connection's requests are handled one at a time, in order. A request's origin,
// token and length are checked before its body is read.
class HttpServer {
 public:
  // Listens at once, or throws Error.
  HttpServer(EventLoop& loop, const PortSettings& settings, Router router);
  ~HttpServer();

  // With the real port.
  [[nodiscard]] Address address() const;
  [[nodiscard]] std::size_t connections() const;
  // Stops accepting, delivers the answers that are owed, then calls `done`. Gives up on them
  // after a few seconds.
  void drain(Task done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedbandit
