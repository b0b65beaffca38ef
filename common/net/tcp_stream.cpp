#include "common/net/tcp_stream.h"

#include <boost/asio/post.hpp>
#include <format>

namespace fedbandit {

void TcpStream::open(asio::ssl::stream_base::handshake_type side, const TlsChoice& choice,
                     const Address& peer, Opened done) {
  boost::system::error_code ignored;  // A socket that is already broken fails at its first read.
  socket.set_option(asio::ip::tcp::no_delay{true}, ignored);
  socket.set_option(asio::socket_base::keep_alive{true}, ignored);
  socket.non_blocking(true, ignored);
  if (!choice.context) {
    asio::post(socket.get_executor(), [done = std::move(done)] { done({}); });
    return;
  }
  tls.emplace(socket, choice.context->new_session(choice.host));
  tls->async_handshake(side, [this, peer, done = std::move(done)](const auto& error) {
    if (!error) return done({});
    const std::string fault = certificate_fault(*tls->native_handle());
    done(fault.empty()
             ? std::format("no TLS handshake with {}: {}; is it the right port?", peer.text(),
                           error.message())
             : std::format("the certificate of {} is not trusted: {}", peer.text(), fault));
  });
}

void TcpStream::close() {
  boost::system::error_code ignored;
  socket.close(ignored);
}

}  // namespace fedbandit
