// The ceiling for the HTTP port: a Beast server that parses each JSON body and does nothing with
// it. Usage: bench_empty_http PORT

#include <simdjson.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <iostream>
#include <memory>
#include <span>
#include <string>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;
// A named executor, since the default one hides its type at a cost to every operation.
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<Tcp, asio::io_context::executor_type>;

class Session : public std::enable_shared_from_this<Session> {
 public:
  explicit Session(Socket socket) : socket_(std::move(socket)) {
    socket_.set_option(Tcp::no_delay(true));
    response_.set(http::field::content_type, "application/json");
    response_.body() = R"({"id":"0","action":"a0","probability":1})";
    response_.prepare_payload();
  }

  void read() {
    request_ = {};
    http::async_read(socket_, buffer_, request_,
                     [self = shared_from_this()](error_code failure, std::size_t) {
                       if (!failure) self->answer();
                     });
  }

 private:
  void answer() {
    const bool valid = parser_.parse(request_.body()).error() == simdjson::SUCCESS;
    response_.result(valid ? http::status::ok : http::status::bad_request);
    http::async_write(socket_, response_,
                      [self = shared_from_this()](error_code failure, std::size_t) {
                        if (!failure) self->read();
                      });
  }

  Socket socket_;
  boost::beast::flat_buffer buffer_;
  http::request<http::string_body> request_;
  http::response<http::string_body> response_;
  simdjson::dom::parser parser_;
};

void accept(Acceptor& acceptor) {
  acceptor.async_accept([&acceptor](error_code failure, Socket socket) {
    if (!failure) std::make_shared<Session>(std::move(socket))->read();
    accept(acceptor);
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const auto port = static_cast<std::uint16_t>(std::stoi(std::span(argv, argc).back()));
  asio::io_context context(1);
  Acceptor acceptor(context, {asio::ip::address_v4::loopback(), port});
  accept(acceptor);
  context.run();
} catch (const std::exception& failure) {
  std::cerr << "bench_empty_http PORT: " << failure.what() << '\n';
  return 1;
}
