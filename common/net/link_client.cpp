#include "common/net/link_client.h"

#include <format>
#include <utility>

#include "common/net/frame_client.h"
#include "common/net/secrets.h"
#include "common/wire/link.capnp.h"
#include "common/wire/message.h"

namespace fedbandit {
namespace {

constexpr std::size_t kLargestAdmission = 8192;
constexpr std::size_t kShownKeyDigits = 16;

std::string load_if_present(const std::filesystem::path& file) {
  return std::filesystem::exists(file) ? load_secret(file) : "";
}

}  // namespace

class LinkClient::State {
 public:
  State(EventLoop& loop, LinkClientSettings settings)
      : loop_(loop),
        settings_(std::move(settings)),
        tls_(TlsContext::for_link(settings_.identity)),
        soon_(loop) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): Asio declares that cancelling a timer may throw.
  ~State() { disconnect(); }

  void exchange(std::string request, std::function<void(const LinkOutcome&)> done) {
    done_ = std::move(done);
    if (connection_) return connection_->send(request);
    request_ = std::move(request);
    soon_.start({}, [this] { attempt([this] { connect(); }); });
  }

 private:
  // Runs one step of joining, and reports its failure as the exchange's.
  void attempt(const Task& step) {
    try {
      step();
    } catch (const Error& error) {
      fail(error.refusal());
    } catch (const std::filesystem::filesystem_error& error) {
      fail({Code::unavailable, error.what()});
    }
  }

  void connect() {
    token_ = JoinToken::parse(load_if_present(settings_.join_token_file));
    kept_pin_ = load_if_present(settings_.pin_file);
    if (token_.secret.empty() && kept_pin_.empty()) {
      throw Error(Code::unauthorized,
                  std::format("there is no join token at {} yet: copy the coordinator's there",
                              quote(settings_.join_token_file.string())));
    }
    connection_ = std::make_shared<FrameClient>(
        loop_, settings_.patience, kLargestAdmission,
        FrameClient::Callbacks{
            .on_opened = [this] { attempt([this] { join(); }); },
            .on_answers = [this](std::span<const Frame> answers) { on_answer(answers.front()); },
            .on_lost = [this](const std::string& reason) { fail({Code::unavailable, reason}); }});
    connection_->connect(settings_.coordinator, &tls_, {});
  }

  [[nodiscard]] ssl_st& session() const { return connection_->socket().tls_session(); }
  [[nodiscard]] const std::string& pin() const {
    return token_.pin.empty() ? kept_pin_ : token_.pin;
  }

  void join() {
    const std::string key = peer_fingerprint(session());
    if (!pin().empty() && key != pin()) {
      const std::string cure = token_.pin.empty()
                                   ? std::format("delete {}", quote(settings_.pin_file.string()))
                                   : "give this node its new join token";
      throw Error(
          Code::unauthorized,
          std::format("the key of {} is {}, not the pinned {}: if the coordinator was replaced, {}",
                      settings_.coordinator.text(), key.substr(0, kShownKeyDigits),
                      pin().substr(0, kShownKeyDigits), cure));
    }
    connection_->send(write_message<wire::JoinRequest>([this](wire::JoinRequest::Builder join) {
      if (!token_.secret.empty())
        join.setProof(prove_secret(session(), LinkEnd::node, token_.secret));
    }));
  }

  void check_admission(wire::Admission::Reader admission) const {
    if (pin().empty() &&
        !same_secret(view_of(admission.getProof()),
                     prove_secret(session(), LinkEnd::coordinator, token_.secret))) {
      throw Error(
          Code::unauthorized,
          std::format("{} does not know the join token in {}: copy the coordinator's there",
                      settings_.coordinator.text(), quote(settings_.join_token_file.string())));
    }
    if (admission.getRefusal() != 0) {
      throw Error(static_cast<Code>(admission.getRefusal()),
                  std::string{view_of(admission.getMessage())});
    }
  }

  void enter(Frame admission) {
    read_message<wire::Admission>(bytes_of(admission),
                                  [this](auto reader) { check_admission(reader); });
    if (const std::string key = peer_fingerprint(session()); key != kept_pin_) {
      replace_secret(settings_.pin_file, key);
    }
    admitted_ = true;
    connection_->set_most_bytes(settings_.limits.upload_bytes);
    connection_->send(std::exchange(request_, {}));
  }

  void on_answer(Frame answer) {
    if (!admitted_) return attempt([&] { enter(answer); });
    std::exchange(done_, nullptr)(answer);
  }

  void fail(const Refusal& refusal) {
    disconnect();
    if (done_) std::exchange(done_, nullptr)(std::unexpected(refusal));
  }

  void disconnect() {
    admitted_ = false;
    if (connection_) std::exchange(connection_, nullptr)->abandon();
  }

  EventLoop& loop_;
  LinkClientSettings settings_;
  TlsContext tls_;
  Timer soon_;
  std::shared_ptr<FrameClient> connection_;
  JoinToken token_;
  std::string kept_pin_;
  bool admitted_ = false;
  std::string request_;  // Held back until the node is admitted.
  std::function<void(const LinkOutcome&)> done_;
};

LinkClient::LinkClient(EventLoop& loop, LinkClientSettings settings)
    : state_(std::make_unique<State>(loop, std::move(settings))) {}

LinkClient::~LinkClient() = default;

void LinkClient::exchange(std::string request, std::function<void(const LinkOutcome&)> done) {
  state_->exchange(std::move(request), std::move(done));
}

}  // namespace fedbandit
