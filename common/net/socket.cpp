#include "common/net/socket.h"

#include <algorithm>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <format>
#include <optional>

#include "common/base/error.h"

namespace fedbandit {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
// Naming the executor spares each operation the cost of a polymorphic one.
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<tcp, Executor>;
using Resolver = asio::ip::basic_resolver<tcp, Executor>;

// Where a port for `address` is opened. Of a name's addresses, IPv4 is the one most clients try.
tcp::endpoint endpoint_of(const Address& address) {
  asio::io_context context;
  error_code error;
  const auto found = Resolver{context}.resolve(address.host, std::to_string(address.port),
                                               Resolver::numeric_service, error);
  if (error)
    throw Error(std::format("cannot resolve {}: {}", quote(address.host), error.message()));
  const auto version_4 = std::ranges::find_if(
      found, [](const auto& entry) { return entry.endpoint().address().is_v4(); });
  return (version_4 == found.end() ? found.begin() : version_4)->endpoint();
}

Address address_of(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_string(), endpoint.port()};
}

std::string connection_fault(const Address& address, const error_code& error) {
  if (error == asio::error::connection_refused) return "nothing is listening at " + address.text();
  return std::format("cannot connect to {}: {}", address.text(), error.message());
}

}  // namespace

bool is_loopback(const Address& address) { return endpoint_of(address).address().is_loopback(); }

struct Socket::State {
  explicit State(asio::io_context& context) : socket(context), resolver(context) {}

  TcpSocket socket;
  Resolver resolver;
  std::optional<asio::ssl::stream<TcpSocket&>> tls;
  Address peer;
  bool closed = false;

  void open(asio::ssl::stream_base::handshake_type side, Owner owner) {
    error_code ignored;  // A socket that is already broken fails at its first read.
    socket.set_option(tcp::no_delay{true}, ignored);
    socket.set_option(asio::socket_base::keep_alive{true}, ignored);
    socket.non_blocking(true, ignored);
    if (!tls) {
      asio::post(socket.get_executor(), [owner = std::move(owner)] { owner->on_opened(); });
      return;
    }
    tls->async_handshake(side, [this, owner = std::move(owner)](const error_code& error) {
      if (!error) return owner->on_opened();
      const std::string fault = certificate_fault(*tls->native_handle());
      owner->on_failed(
          fault.empty()
              ? std::format("no TLS handshake with {}: {}; is it the right port?", peer.text(),
                            error.message())
              : std::format("the certificate of {} is not trusted: {}", peer.text(), fault));
    });
  }

  void connect(const Resolver::results_type& endpoints, Owner owner) {
    asio::async_connect(socket, endpoints,
                        [this, owner = std::move(owner)](const error_code& error, const auto&) {
                          if (error) return owner->on_failed(connection_fault(peer, error));
                          open(asio::ssl::stream_base::client, owner);
                        });
  }

  [[nodiscard]] std::string loss(const error_code& error) const {
    return std::format("lost the connection to {}: {}", peer.text(), error.message());
  }
};

Socket::Socket(EventLoop& loop) : state_(std::make_unique<State>(loop.context())) {}
Socket::~Socket() = default;

void Socket::use_tls(const TlsContext& tls, const std::string& host) {
  state_->tls.emplace(state_->socket, tls.new_session(host));
}

void Socket::connect(const Address& address, Owner owner) {
  state_->peer = address;
  state_->resolver.async_resolve(
      address.host, std::to_string(address.port), Resolver::numeric_service,
      [&state = *state_, owner = std::move(owner)](const error_code& error, const auto& endpoints) {
        if (state.closed) return;
        if (error) return owner->on_failed(connection_fault(state.peer, error));
        state.connect(endpoints, owner);
      });
}

void Socket::open_accepted(Owner owner) {
  error_code ignored;
  state_->peer = address_of(state_->socket.remote_endpoint(ignored));
  state_->open(asio::ssl::stream_base::server, std::move(owner));
}

void Socket::read_some(std::span<char> room, Owner owner) {
  auto done = [this, owner = std::move(owner)](const error_code& error, std::size_t bytes) {
    // Our protocols mark where each message ends, so TLS that just stops hides no truncation.
    if (error && error != asio::error::eof && error != asio::ssl::error::stream_truncated) {
      return owner->on_failed(state_->loss(error));
    }
    owner->on_read(bytes);
  };
  const auto buffer = asio::buffer(room.data(), room.size());
  if (state_->tls) return state_->tls->async_read_some(buffer, std::move(done));
  state_->socket.async_read_some(buffer, std::move(done));
}

void Socket::write_some(std::string_view bytes, Owner owner) {
  auto done = [this, owner = std::move(owner)](const error_code& error, std::size_t written) {
    if (error) return owner->on_failed(state_->loss(error));
    owner->on_written(written);
  };
  if (state_->tls) return state_->tls->async_write_some(asio::buffer(bytes), std::move(done));
  state_->socket.async_write_some(asio::buffer(bytes), std::move(done));
}

std::size_t Socket::try_write(std::string_view bytes) {
  error_code ignored;
  return state_->tls ? 0 : state_->socket.write_some(asio::buffer(bytes), ignored);
}

void Socket::stop_sending() {
  error_code ignored;
  state_->socket.shutdown(TcpSocket::shutdown_send, ignored);
}

void Socket::close() {
  error_code ignored;
  state_->closed = true;
  state_->socket.close(ignored);
}

Address Socket::peer() const { return state_->peer; }

ssl_st& Socket::tls_session() const { return *state_->tls->native_handle(); }

struct Acceptor::State {
  explicit State(asio::io_context& context) : acceptor(context) {}

  asio::basic_socket_acceptor<tcp, Executor> acceptor;
};

Acceptor::Acceptor(EventLoop& loop, const Address& address)
    : loop_(loop), state_(std::make_shared<State>(loop.context())) {
  const tcp::endpoint endpoint = endpoint_of(address);
  try {
    state_->acceptor = {loop.context(), endpoint};
  } catch (const boost::system::system_error& error) {
    throw Error(Code::unavailable,
                std::format("cannot listen at {}: {}", address.text(), error.code().message()));
  }
  address_ = address_of(state_->acceptor.local_endpoint());
  loopback_ = endpoint.address().is_loopback();
}

Acceptor::~Acceptor() { close(); }

void Acceptor::accept(std::function<void(std::unique_ptr<Socket>, std::error_code)> done) {
  auto socket = std::make_unique<Socket>(loop_);
  TcpSocket& target = socket->state_->socket;
  state_->acceptor.async_accept(target, [state = state_, socket = std::move(socket),
                                         done = std::move(done)](const error_code& error) mutable {
    if (state->acceptor.is_open()) {
      done(std::move(socket), {error.value(), std::generic_category()});
    }
  });
}

void Acceptor::close() {
  error_code ignored;
  state_->acceptor.close(ignored);
}

}  // namespace fedbandit
