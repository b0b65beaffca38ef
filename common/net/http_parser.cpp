#include "common/net/http_parser.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <format>
#include <variant>

#include "common/base/error.h"
#include "common/net/http_message.h"

namespace fedbandit {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

// Also bounds a chunk's header and the trailers, which Beast would let grow without end.
constexpr std::size_t kLongestHead = std::size_t{32} << 10;

[[noreturn]] void refuse_long_head() {
  throw Error(Code::too_large, std::format("the headers are over {} bytes long", kLongestHead));
}

}  // namespace

template <bool kIsRequest>
class BeastParser final : public http::basic_parser<kIsRequest> {
 public:
  explicit BeastParser(HttpHead& head) : head_(&head) {
    this->header_limit(kLongestHead);
    this->body_limit(boost::none);  // It depends on the route, so the caller enforces it.
  }

  std::size_t read(std::string_view input, std::string* body) {
    body_ = body;
    error_code error;
    const std::size_t used = this->put(boost::asio::buffer(input), error);
    if (error == http::error::header_limit) refuse_long_head();
    if (error && error != http::error::need_more) throw Error("not valid HTTP: " + error.message());
    return used;
  }

 private:
  void on_request_impl(http::verb, Text method, Text target, int version, error_code&) override {
    head_->method = method;
    head_->target = target;
    head_->version_1_1 = version == 11;
  }

  void on_response_impl(int status, Text, int, error_code&) override { head_->status = status; }

  void on_field_impl(http::field, Text name, Text value, error_code&) override {
    std::string& fields = head_->fields;
    fields.append(1, '\n').append(name);
    const auto start = fields.end() - std::ssize(name);
    std::transform(start, fields.end(), start, absl::ascii_tolower);
    fields.append(1, ':').append(value);
  }

  void on_header_impl(error_code&) override {
    head_->keep_alive = this->keep_alive();
    head_->chunked = this->chunked();
    head_->content_length = this->content_length().value_or(0);
  }

  std::size_t on_body_impl(Text piece, error_code&) override {
    body_->reserve(body_->size() + piece.size() + HttpRequest::kBodyPadding);
    body_->append(piece);
    return piece.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text piece, error_code& error) override {
    return on_body_impl(piece, error);
  }

  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_trailer_field_impl(http::field, Text, Text, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  HttpHead* head_;
  std::string* body_ = nullptr;
};

std::optional<std::string_view> HttpHead::field(std::string_view name) const {
  for (std::string_view rest = fields; !rest.empty();) {
    const std::string_view line = rest.substr(1, rest.find('\n', 1) - 1);
    if (line.size() > name.size() && line[name.size()] == ':' && line.starts_with(name)) {
      return line.substr(name.size() + 1);
    }
    rest.remove_prefix(line.size() + 1);
  }
  return std::nullopt;
}

struct HttpParser::State {
  Kind kind = Kind::requests;
  HttpHead head;
  std::variant<BeastParser<true>, BeastParser<false>> parser{std::in_place_index<0>, head};

  auto with_parser(auto&& use) { return std::visit(use, parser); }
};

HttpParser::HttpParser(Kind kind) : state_(std::make_unique<State>()) {
  state_->kind = kind;
  begin_next_message();
}
HttpParser::~HttpParser() = default;

void HttpParser::begin_next_message() {
  state_->head.method.clear();
  state_->head.fields.clear();
  if (state_->kind == Kind::requests) {
    state_->parser.emplace<BeastParser<true>>(state_->head);
  } else {
    state_->parser.emplace<BeastParser<false>>(state_->head);
  }
}

std::size_t HttpParser::read_head(std::string_view input) {
  const std::size_t used =
      state_->with_parser([&](auto& parser) { return parser.read(input, nullptr); });
  if (head().fields.size() > kLongestHead) refuse_long_head();
  return used;
}

std::size_t HttpParser::read_body(std::string_view input, std::string& body) {
  std::size_t used = 0;
  while (used < input.size() && !is_complete()) {
    const std::string_view rest = input.substr(used);
    const std::size_t step =
        state_->with_parser([&](auto& parser) { return parser.read(rest, &body); });
    if (step == 0 && rest.size() > kLongestHead) refuse_long_head();
    if (step == 0) break;
    used += step;
  }
  return used;
}

void HttpParser::end_input() {
  error_code unfinished;  // Shown by is_complete().
  if (has_head()) state_->with_parser([&](auto& parser) { parser.put_eof(unfinished); });
}

bool HttpParser::has_begun() const {
  return state_->with_parser([](auto& parser) { return parser.got_some(); });
}

bool HttpParser::has_head() const {
  return state_->with_parser([](auto& parser) { return parser.is_header_done(); });
}

bool HttpParser::is_complete() const {
  return state_->with_parser([](auto& parser) { return parser.is_done(); });
}

const HttpHead& HttpParser::head() const { return state_->head; }

std::string_view reason_phrase(int status) {
  return http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
}

}  // namespace fedbandit
