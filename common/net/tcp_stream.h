#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <functional>
#include <optional>
#include <string>

#include "common/net/address.h"
#include "common/net/tls.h"

// Only for the files behind socket.h, since Asio is slow to compile.

namespace fedbandit {

namespace asio = boost::asio;

// Naming the executor spares each operation the cost of a polymorphic one.
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Resolver = asio::ip::basic_resolver<asio::ip::tcp, Executor>;

// What a connection is to speak: TLS if there is a context, for which see
// TlsContext::new_session().
struct TlsChoice {
  std::optional<TlsContext> context;
  std::string host;
};

struct TcpStream {
  // The fault is empty on success.
  using Opened = std::function<void(const std::string& fault)>;

  explicit TcpStream(const Executor& executor) : socket(executor) {}

  // Readies a connected socket, with a handshake if it is to speak TLS. `done` is not called from
  // in here, and must keep this alive.
  void open(asio::ssl::stream_base::handshake_type side, const TlsChoice& choice,
            const Address& peer, Opened done);
  void close();

  TcpSocket socket;
  std::optional<asio::ssl::stream<TcpSocket&>> tls;
};

}  // namespace fedbandit
