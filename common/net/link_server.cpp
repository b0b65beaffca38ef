#include "common/net/link_server.h"

#include <spdlog/spdlog.h>

#include <map>
#include <utility>

#include "common/net/frame_session.h"
#include "common/net/listener.h"
#include "common/net/secrets.h"
#include "common/wire/link.capnp.h"
#include "common/wire/message.h"

namespace fedbandit {
namespace {

// The admitted connections, by the fingerprint of their key.
using Members = std::multimap<std::string, FramePeer*, std::less<>>;

class LinkHandler final : public FrameHandler {
 public:
  LinkHandler(std::shared_ptr<FrameSession> session, const LinkServerSettings& settings,
              Members& members)
      : session_(std::move(session)), settings_(settings), members_(members) {}

  ~LinkHandler() override {
    if (membership_) members_.erase(*membership_);
  }

  // The session hands over one frame at a time.
  void on_frames(std::span<const Frame> frames) override {
    if (!membership_) return answer_join(frames.front());
    settings_.on_request(peer_, frames.front(), [session = session_](std::string_view reply) {
      session->answer(reply, 1);
    });
  }

  void on_refused_frame(const Refusal& refusal) override {
    if (membership_) {
      spdlog::warn("closed the link from {}: {} (limits.upload_bytes)", peer_.address.text(),
                   refusal.message);
    }
    session_->answer({}, 1);
  }

 private:
  void answer_join(Frame frame) {
    ssl_st& tls = session_->socket().tls_session();
    const std::string expected = prove_secret(tls, LinkEnd::node, settings_.join_secret);
    const bool proved =
        read_message<wire::JoinRequest>(bytes_of(frame), [&](wire::JoinRequest::Reader join) {
          return !settings_.join_secret.empty() && same_secret(view_of(join.getProof()), expected);
        });
    peer_ = {peer_fingerprint(tls), proved, session_->socket().peer()};
    const std::optional<Refusal> refusal = settings_.admit(peer_);

    session_->answer(
        write_message<wire::Admission>([&](wire::Admission::Builder admission) {
          // A stranger gets nothing against which to test guesses at the secret.
          if (proved)
            admission.setProof(prove_secret(tls, LinkEnd::coordinator, settings_.join_secret));
          if (!refusal) return;
          admission.setRefusal(std::to_underlying(refusal->code));
          admission.setMessage(refusal->message);
        }),
        1);
    if (refusal) return session_->finish();
    session_->trust();
    membership_ = members_.emplace(peer_.fingerprint, session_.get());
  }

  std::shared_ptr<FrameSession> session_;
  const LinkServerSettings& settings_;
  Members& members_;
  LinkPeer peer_;
  std::optional<Members::iterator> membership_;
};

}  // namespace

struct LinkServer::State {
  State(EventLoop& loop, LinkServerSettings given)
      : settings(std::move(given)),
        listener(loop,
                 {.address = settings.address,
                  .credentials = std::make_shared<Credentials>(
                      Credentials{.tls = TlsContext::for_link(settings.identity)}),
                  .limits = settings.limits},
                 [this, &loop](std::unique_ptr<Socket> socket) {
                   const FrameRules rules{.most_bytes = settings.limits.upload_bytes,
                                          .most_owed = 1};
                   auto session = std::make_shared<FrameSession>(loop, std::move(socket), rules);
                   session->set_handler(std::make_unique<LinkHandler>(session, settings, members));
                   return session;
                 }) {}

  LinkServerSettings settings;
  Members members;
  Listener listener;
};

LinkServer::LinkServer(EventLoop& loop, LinkServerSettings settings)
    : state_(std::make_unique<State>(loop, std::move(settings))) {}

LinkServer::~LinkServer() = default;

Address LinkServer::address() const { return state_->listener.address(); }

std::size_t LinkServer::connections() const { return state_->listener.connections(); }

void LinkServer::set_join_secret(std::string secret) {
  state_->settings.join_secret = std::move(secret);
}

void LinkServer::disconnect(std::string_view fingerprint) {
  const auto [first, last] = state_->members.equal_range(fingerprint);
  for (auto member = first; member != last; ++member) member->second->finish();
}

void LinkServer::drain(Task done) { state_->listener.drain(std::move(done)); }

}  // namespace fedbandit
