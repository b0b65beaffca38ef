#include "common/net/http_session.h"

#include <absl/strings/match.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>
#include <utility>

#include "common/net/http_access.h"

namespace fedbandit {
namespace {

constexpr std::size_t kLargestOpenBody = 4096;  // Anyone may send one, on every connection.
// A refused request's body is read past if it is this small, to keep the connection.
constexpr std::size_t kLargestSkippedBody = std::size_t{64} << 10;
constexpr std::size_t kLargestKeptBody = std::size_t{1} << 20;

bool expects_continue(const HttpHead& head) {
  const std::string_view expect = head.field("expect").value_or("");
  return head.version_1_1 && absl::EqualsIgnoreCase(expect, "100-continue");
}

void append_field(std::string& out, std::string_view name, std::string_view value) {
  out.append(name).append(": ").append(value);
  // A line break would let a user's text add headers of its own.
  std::replace_if(
      out.end() - std::ssize(value), out.end(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
  out.append("\r\n");
}

}  // namespace

void Respond::operator()(HttpResponse response) const {
  const auto session = session_.lock();
  if (session && session->awaits(request_)) session->answer(std::move(response));
}

void Respond::operator()(const Refusal& refusal) const {
  const auto session = session_.lock();
  if (session && session->awaits(request_)) session->refuse(refusal);
}

void Respond::json(std::string_view body) const {
  const auto session = session_.lock();
  if (session && session->awaits(request_)) session->answer_json(body);
}

bool HttpSession::awaits(std::uint64_t request) const {
  return !closed() && phase_ == Phase::handling && request == number_;
}

bool HttpSession::can_take_input() const { return !is_answering() && !congested(); }

void HttpSession::serve() {
  serving_ = true;
  if (phase_ == Phase::streaming && !congested()) stream_piece();
  while (!finishing() && can_take_input() && has_input() && read_request()) {
  }
  serving_ = false;
}

bool HttpSession::read_request() {
  try {
    return phase_ == Phase::head ? read_head() : read_body();
  } catch (const Error& error) {
    finish();  // There is no telling where the next request starts.
    refuse(error.refusal());
    return false;
  }
}

bool HttpSession::read_head() {
  input().consume(parser_.read_head(input().text()));
  if (!parser_.has_head()) return false;
  const HttpHead& head = parser_.head();
  if (head.field("transfer-encoding") && !head.chunked) {
    throw Error(Code::unsupported, "the only Transfer-Encoding understood is chunked");
  }
  if (const std::optional<Refusal> refusal = vet_head()) {
    const bool skippable =
        !head.chunked && head.content_length <= kLargestSkippedBody && !expects_continue(head);
    if (!parser_.is_complete() && !skippable) finish();
    refuse(*refusal);
  } else if (parser_.is_complete()) {
    handle();
  } else {
    phase_ = Phase::body;
    if (expects_continue(head)) output().append("HTTP/1.1 100 Continue\r\n\r\n");
  }
  return true;
}

std::optional<Refusal> HttpSession::vet_head() {
  const HttpHead& head = parser_.head();
  auto match = site_.router.match(head.method, head.target, request_);
  if (!match) return std::move(match.error());
  route_ = *match;
  if (auto refusal = check_access(head, *route_, site_.guard, site_.own_name)) return refusal;
  if (route_->role != Role::open) set_trusted();
  return vet_length(head.content_length);
}

std::optional<Refusal> HttpSession::vet_length(std::uint64_t bytes) const {
  if (route_->role == Role::open && bytes > kLargestOpenBody) {
    return Refusal{Code::too_large, "this route has no use for such a body: send none"};
  }
  const bool upload = route_->body_limit == BodyLimit::upload_bytes;
  const std::size_t limit = upload ? site_.limits.upload_bytes : site_.limits.request_bytes;
  if (bytes <= limit) return std::nullopt;
  return Refusal{Code::too_large,
                 std::format("the body is over {} bytes: send less, or raise limits.{}", limit,
                             upload ? "upload_bytes" : "request_bytes")};
}

bool HttpSession::read_body() {
  input().consume(parser_.read_body(input().text(), request_.body));
  if (phase_ == Phase::skipping) {
    if (!parser_.is_complete()) return false;
    begin_next_request();
    return true;
  }
  if (const auto refusal = vet_length(request_.body.size()))
    throw Error(refusal->code, refusal->message);
  if (!parser_.is_complete()) return false;
  handle();
  return true;
}

void HttpSession::handle() {
  phase_ = Phase::handling;
  request_.body.reserve(request_.body.size() + HttpRequest::kBodyPadding);
  const Route& route = *route_;
  const Respond respond{std::static_pointer_cast<HttpSession>(shared_from_this()), number_};
  try {
    route.handler(request_, respond);
  } catch (const Error& error) {
    respond(error.refusal());
  } catch (const std::exception& error) {
    spdlog::error("{} {} failed: {}", route.method, route.pattern, error.what());
    respond(Refusal{Code::internal, "the request failed: the server's log says why"});
  }
  request_.body.clear();
  if (request_.body.capacity() > kLargestKeptBody) request_.body.shrink_to_fit();
}

void HttpSession::refuse(const Refusal& refusal) {
  HttpResponse response = route_ == nullptr ? site_.router.refuse(parser_.head().target, refusal)
                                            : route_->error_shape(refusal);
  if (refusal.code == Code::unauthorized)
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (refusal.code == Code::wrong_method) {
    response.headers.emplace_back("Allow", site_.router.methods_of(parser_.head().target));
  }
  answer(std::move(response));
}

void HttpSession::answer_json(std::string_view body) {
  write_head({}, body.size());
  write_body(body);
}

void HttpSession::answer(HttpResponse response) {
  // Without chunks, only the end of the connection can mark the end of a stream.
  if (response.source && !parser_.head().version_1_1) finish();
  write_head(response, response.body.size());
  if (!response.source || parser_.head().method == "HEAD") return write_body(response.body);
  source_ = std::move(response.source);
  phase_ = Phase::streaming;
  wake();
}

void HttpSession::write_head(const HttpResponse& response, std::size_t body_bytes) {
  const HttpHead& head = parser_.head();
  if (!head.keep_alive) finish();
  std::string& out = output();
  out.append("HTTP/1.1 ").append(std::to_string(response.status)).append(1, ' ');
  out.append(reason_phrase(response.status)).append("\r\n");
  if (response.status != 204) {
    out.append("Content-Type: ").append(response.content_type).append("\r\n");
    if (!response.source) {
      out.append("Content-Length: ").append(std::to_string(body_bytes)).append("\r\n");
    } else if (head.version_1_1) {
      out.append("Transfer-Encoding: chunked\r\n");
    }
  }
  if (finishing() || !head.version_1_1)
    append_field(out, "Connection", finishing() ? "close" : "keep-alive");
  for (const auto& [name, value] : response.headers) append_field(out, name, value);
  out.append("\r\n");
}

void HttpSession::write_body(std::string_view body) {
  if (parser_.head().method != "HEAD") output().append(body);
  end_response();
}

// One piece a turn, so that a fast reader cannot keep the loop to itself.
void HttpSession::stream_piece() {
  const bool chunked = parser_.head().version_1_1;
  std::string piece;
  const bool more = source_(piece);
  if (chunked && !piece.empty()) {
    output().append(std::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
  } else {
    output().append(piece);
  }
  if (more) return wake();
  if (chunked) output().append("0\r\n\r\n");
  source_ = nullptr;
  end_response();
}

void HttpSession::end_response() {
  ++number_;
  if (parser_.is_complete()) {
    begin_next_request();
  } else {
    phase_ = Phase::skipping;
  }
  if (serving_) return;
  // The next handler must not run inside the caller of this one's answer.
  if (has_input() || input_ended() || finishing()) wake();
  pump();
}

void HttpSession::begin_next_request() {
  if (phase_ == Phase::skipping) request_.body.clear();
  parser_.begin_next_message();
  route_ = nullptr;
  phase_ = Phase::head;
}

void HttpSession::on_closed(const std::string& reason) {
  source_ = nullptr;
  Session::on_closed(reason);
}

}  // namespace fedbandit
