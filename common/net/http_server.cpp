#include "common/net/http_server.h"

#include "common/net/http_session.h"
#include "common/net/listener.h"

namespace fedbandit {

struct HttpServer::State {
  State(EventLoop& loop, const PortSettings& settings, Router router)
      : listener(loop, settings, [this, &loop](std::unique_ptr<Socket> socket) {
          return std::make_shared<HttpSession>(loop, std::move(socket), *site);
        }) {
    site = HttpSite{std::move(router), Guard{settings.credentials, listener.is_loopback()},
                    settings.limits, settings.address.host};
  }

  std::optional<HttpSite> site;  // Made after the listener, and destroyed after it too.
  Listener listener;
};

HttpServer::HttpServer(EventLoop& loop, const PortSettings& settings, Router router)
    : state_(std::make_unique<State>(loop, settings, std::move(router))) {}

HttpServer::~HttpServer() = default;

Address HttpServer::address() const { return state_->listener.address(); }

std::size_t HttpServer::connections() const { return state_->listener.connections(); }

void HttpServer::drain(Task done) { state_->listener.drain(std::move(done)); }

}  // namespace fedbandit
