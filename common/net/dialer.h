#pragma once

#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <expected>
#include <memory>
#include <vector>

#include "common/net/tcp_stream.h"

namespace fedbandit {

// Connects to a name by racing its addresses, as Happy Eyeballs (RFC 8305) does: each gets a short
// head start on the next, and the first to finish its handshake wins. So one that drops packets, or
// accepts and then says nothing, delays nobody for long. It keeps itself alive until it is done.
class Dialer : public std::enable_shared_from_this<Dialer> {
 public:
  using Done = std::function<void(std::expected<std::shared_ptr<TcpStream>, std::string>)>;

  Dialer(const Executor& executor, Address address, TlsChoice tls, Done done);

  void start();
  // `done` is then never called.
  void cancel();

 private:
  void try_next();
  void on_connected(const std::shared_ptr<TcpStream>& stream,
                    const boost::system::error_code& error);
  void on_opened(const std::shared_ptr<TcpStream>& stream, const std::string& fault);
  void give_up_on(const std::shared_ptr<TcpStream>& stream);
  void finish(std::expected<std::shared_ptr<TcpStream>, std::string> result);

  Address address_;
  TlsChoice tls_;
  Done done_;  // Empty once the race is over.
  Resolver resolver_;
  asio::steady_timer head_start_;
  std::deque<asio::ip::tcp::endpoint> untried_;
  std::vector<std::shared_ptr<TcpStream>> racing_;
  std::string fault_;
};

}  // namespace fedbandit
