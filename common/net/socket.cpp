#include "common/net/socket.h"

#include <algorithm>
#include <boost/asio/ip/v6_only.hpp>
#include <format>
#include <optional>

#include "common/base/error.h"
#include "common/net/dialer.h"
#include "common/net/port.h"

namespace fedbandit {
namespace {

using asio::ip::tcp;
using boost::system::error_code;
Resolver::results_type look_up(const Address& address, error_code& error) {
  asio::io_context context;
  return Resolver{context}.resolve(address.host, std::to_string(address.port),
                                   Resolver::numeric_service, error);
}

// Where a port for `address` is opened. Of a name's addresses, IPv4 is the one most clients try.
tcp::endpoint endpoint_of(const Address& address) {
  error_code error;
  const auto found = look_up(address, error);
  if (error)
    throw Error(std::format("cannot resolve {}: {}", quote(address.host), error.message()));
  const auto version_4 = std::ranges::find_if(
      found, [](const auto& entry) { return entry.endpoint().address().is_v4(); });
  return (version_4 == found.end() ? found.begin() : version_4)->endpoint();
}

Address address_of(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_string(), endpoint.port()};
}

}  // namespace

bool is_loopback(const Address& address) { return endpoint_of(address).address().is_loopback(); }

std::vector<Address> resolve(const Address& address) {
  error_code none_found;
  std::vector<Address> found;
  for (const auto& entry : look_up(address, none_found)) found.push_back(address_of(entry));
  return found;
}

struct Socket::State {
  explicit State(asio::io_context& context)
      : stream(std::make_shared<TcpStream>(context.get_executor())) {}

  std::shared_ptr<TcpStream> stream;
  TlsChoice tls;
  std::weak_ptr<Dialer> dialer;
  Address peer;

  [[nodiscard]] std::string loss(const error_code& error) const {
    return std::format("lost the connection to {}: {}", peer.text(), error.message());
  }
};

Socket::Socket(EventLoop& loop) : state_(std::make_unique<State>(loop.context())) {}

Socket::~Socket() = default;

void Socket::use_tls(const TlsContext& tls, const std::string& host) { state_->tls = {tls, host}; }

void Socket::connect(const Address& address, Owner owner) {
  state_->peer = address;
  const auto dialer =
      std::make_shared<Dialer>(state_->stream->socket.get_executor(), address, state_->tls,
                               [this, owner = std::move(owner)](auto stream) {
                                 if (!stream) return owner->on_failed(stream.error());
                                 state_->stream = std::move(*stream);
                                 owner->on_opened();
                               });
  state_->dialer = dialer;
  dialer->start();
}

void Socket::open_accepted(Owner owner) {
  error_code ignored;
  state_->peer = address_of(state_->stream->socket.remote_endpoint(ignored));
  state_->stream->open(asio::ssl::stream_base::server, state_->tls, state_->peer,
                       [owner = std::move(owner)](const std::string& fault) {
                         fault.empty() ? owner->on_opened() : owner->on_failed(fault);
                       });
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
  if (state_->stream->tls) return state_->stream->tls->async_read_some(buffer, std::move(done));
  state_->stream->socket.async_read_some(buffer, std::move(done));
}

void Socket::write_some(std::string_view bytes, Owner owner) {
  auto done = [this, owner = std::move(owner)](const error_code& error, std::size_t written) {
    if (error) return owner->on_failed(state_->loss(error));
    owner->on_written(written);
  };
  if (state_->stream->tls)
    return state_->stream->tls->async_write_some(asio::buffer(bytes), std::move(done));
  state_->stream->socket.async_write_some(asio::buffer(bytes), std::move(done));
}

std::size_t Socket::try_write(std::string_view bytes) {
  error_code ignored;
  return state_->stream->tls ? 0 : state_->stream->socket.write_some(asio::buffer(bytes), ignored);
}

void Socket::stop_sending() {
  error_code ignored;
  state_->stream->socket.shutdown(TcpSocket::shutdown_send, ignored);
}

void Socket::close() {
  if (const auto dialer = state_->dialer.lock()) dialer->cancel();
  state_->stream->close();
}

Address Socket::peer() const { return state_->peer; }

ssl_st& Socket::tls_session() const { return *state_->stream->tls->native_handle(); }

struct Acceptor::State {
  explicit State(asio::io_context& context) : acceptor(context) {}

  asio::basic_socket_acceptor<tcp, Executor> acceptor;
};

Acceptor::Acceptor(EventLoop& loop, const Address& address)
    : loop_(loop), state_(std::make_shared<State>(loop.context())) {
  const tcp::endpoint endpoint = endpoint_of(address);
  try {
    auto& acceptor = state_->acceptor;
    acceptor.open(endpoint.protocol());
    acceptor.set_option(tcp::acceptor::reuse_address{true});
    // Whatever the system's default, [::] takes IPv4 too. find_local_server() counts on that.
    if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only{false});
    acceptor.bind(endpoint);
    acceptor.listen();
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
  TcpSocket& target = socket->state_->stream->socket;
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
