#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "common/net/address.h"
#include "common/net/event_loop.h"
#include "common/net/tls.h"

namespace fedbandit {

// How a socket's operations end. None is called from within the call that started it.
class SocketEvents {
 public:
  virtual ~SocketEvents() = default;

  virtual void on_opened() = 0;
  virtual void on_read(std::size_t bytes) = 0;  // 0 once the peer will send no more.
  virtual void on_written(std::size_t bytes) = 0;
  virtual void on_failed(const std::string& reason) = 0;
};

// TCP with optional TLS. Asio's sockets stay behind it, since they are slow to compile. One
// read and one write may be under way at once. Each keeps alive its `owner`, which must hold the
// socket and the bytes.
class Socket {
 public:
  using Owner = std::shared_ptr<SocketEvents>;

  explicit Socket(EventLoop& loop);
  ~Socket();

  // Before opening. `host` is as for TlsContext::new_session().
  void use_tls(const TlsContext& tls, const std::string& host = {});
  void connect(const Address& address, Owner owner);
  void open_accepted(Owner owner);

  void read_some(std::span<char> room, Owner owner);
  void write_some(std::string_view bytes, Owner owner);
  // How many of the bytes could go at once. A failure is left for write_some() to find.
  std::size_t try_write(std::string_view bytes);
  void stop_sending();
  void close();

  [[nodiscard]] Address peer() const;
  // Only after use_tls().
  [[nodiscard]] ssl_st& tls_session() const;

 private:
  friend class Acceptor;
  struct State;
  std::unique_ptr<State> state_;
};

class Acceptor {
 public:
  // Listens, or throws Error.
  Acceptor(EventLoop& loop, const Address& address);
  ~Acceptor();

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] bool is_loopback() const { return loopback_; }

  // `done` gets a socket or an error, unless close() or destruction comes first.
  void accept(std::function<void(std::unique_ptr<Socket>, std::error_code)> done);
  void close();

 private:
  struct State;
  EventLoop& loop_;
  std::shared_ptr<State> state_;
  Address address_;
  bool loopback_ = false;
};

}  // namespace fedbandit
