#include "common/net/http_client.h"

#include <algorithm>
#include <format>

#include "common/net/client_connection.h"
#include "common/net/http_parser.h"

namespace fedbandit {
namespace {

// One request and its response. It stops the loop when it closes.
class Exchange final : public ClientConnection {
 public:
  Exchange(EventLoop& loop, Duration patience, const HttpCall& call, std::string head)
      : ClientConnection(loop, patience), call_(call), unqueued_(call.body) {
    output() = std::move(head);
  }

  HttpResult take_result() {
    if (!parser_.is_complete()) throw Error(Code::unavailable, failure_);
    return std::move(result_);
  }

 private:
  void advance() override {
    queue_body();
    try {
      read_response();
    } catch (const Error& error) {
      return close(std::format("the answer from {} is {}; is it the right port?",
                               socket().peer().text(), error.what()));
    }
    if (call_.on_body && result_.ok() && !result_.body.empty()) {
      call_.on_body(result_.body);
      result_.body.clear();
    }
    if (parser_.is_complete()) return close();
    if (input_ended()) {
      close(std::format("{} closed the connection {}", socket().peer().text(),
                        parser_.has_head()
                            ? "in the middle of its answer"
                            : "without answering: is it an HTTP port, and does it need TLS?"));
    }
  }

  // A piece at a time, so that a large body is never copied whole.
  void queue_body() {
    constexpr std::size_t kPiece = std::size_t{256} << 10;
    pump();
    while (!unqueued_.empty() && unsent() == 0) {
      output().append(unqueued_.substr(0, kPiece));
      unqueued_.remove_prefix(std::min(kPiece, unqueued_.size()));
      pump();
    }
  }

  void read_response() {
    if (!parser_.has_head()) input().consume(parser_.read_head(input().text()));
    if (!parser_.has_head()) return;
    result_.status = parser_.head().status;
    input().consume(parser_.read_body(input().text(), result_.body));
    if (input_ended() && !parser_.is_complete()) parser_.end_input();
  }

  [[nodiscard]] bool expects_answer() const override { return true; }

  void on_closed(const std::string& reason) override {
    failure_ = reason;
    loop().stop();
  }

  const HttpCall& call_;
  std::string_view unqueued_;
  HttpParser parser_{HttpParser::Kind::responses};
  HttpResult result_;
  std::string failure_;
};

std::string request_head(const HttpCall& call, const Address& address, const std::string& token) {
  if (token.find_first_of("\r\n") != std::string::npos) throw Error("a token must be one line");
  std::string head = std::format("{} {} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n",
                                 call.method, call.target, address.text(), call.body.size());
  if (!call.body.empty()) head += std::format("Content-Type: {}\r\n", call.content_type);
  if (!token.empty()) head += std::format("Authorization: Bearer {}\r\n", token);
  return head + "\r\n";
}

}  // namespace

HttpResult HttpClient::send(const HttpCall& call) const {
  EventLoop loop;
  const std::optional<TlsContext> tls = TlsContext::for_client(settings_.tls);
  const auto exchange = std::make_shared<Exchange>(loop, settings_.patience, call,
                                                   request_head(call, address_, settings_.token));
  exchange->connect(address_, tls ? &*tls : nullptr,
                    settings_.tls.host.empty() ? address_.host : settings_.tls.host);
  loop.run();
  return exchange->take_result();
}

}  // namespace fedbandit
