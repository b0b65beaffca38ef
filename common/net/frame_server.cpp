#include "common/net/frame_server.h"

#include "common/net/frame_session.h"
#include "common/net/listener.h"

namespace fedbandit {
namespace {

constexpr std::size_t kMostOwedAnswers = 8192;

}  // namespace

struct FrameServer::State {
  State(EventLoop& loop, const PortSettings& settings, MakeFrameHandler make_handler)
      : listener(loop, settings,
                 [this, &loop, rules = FrameRules{settings.limits.request_bytes, kMostOwedAnswers},
                  make_handler = std::move(make_handler)](std::unique_ptr<Socket> socket) {
                   auto session = std::make_shared<FrameSession>(loop, std::move(socket), rules);
                   if (!guard.clients_need_token()) session->trust();
                   session->set_handler(make_handler(session));
                   return session;
                 }),
        guard(settings.credentials, listener.is_loopback()) {}

  Listener listener;
  Guard guard;
};

FrameServer::FrameServer(EventLoop& loop, const PortSettings& settings,
                         MakeFrameHandler make_handler)
    : state_(std::make_unique<State>(loop, settings, std::move(make_handler))) {}

FrameServer::~FrameServer() = default;

Address FrameServer::address() const { return state_->listener.address(); }

std::size_t FrameServer::connections() const { return state_->listener.connections(); }

void FrameServer::drain(Task done) { state_->listener.drain(std::move(done)); }

}  // namespace fedbandit
