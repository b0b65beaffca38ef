#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>

#include "common/base/error.h"

namespace fedbandit {

// A buffered connection to a port on loopback that never blocks.
class Connection {
 public:
  explicit Connection(std::uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int on = 1;
    check(socket_);
    check(::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on));
    check(::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address));
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { ::close(socket_); }

  std::string& input() { return input_; }
  std::string& output() { return output_; }

  [[nodiscard]] pollfd interest() const {
    return {socket_, static_cast<std::int16_t>(output_.empty() ? POLLIN : POLLIN | POLLOUT)};
  }

  void send() {
    if (output_.empty()) return;
    const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    output_.erase(0, check(::send(socket_, output_.data(), output_.size(), flags)));
  }

  void receive() {
    const ssize_t size = ::recv(socket_, piece_.data(), piece_.size(), MSG_DONTWAIT);
    if (size == 0) throw Error("the server closed the connection");
    input_.append(piece_.data(), check(size));
  }

 private:
  static std::size_t check(ssize_t result) {
    if (result >= 0) return static_cast<std::size_t>(result);
    if (errno == EAGAIN) return 0;
    throw std::system_error(errno, std::generic_category(), "the connection failed");
  }

  int socket_;
  std::string input_;
  std::string output_;
  std::array<char, 65'536> piece_{};
};

}  // namespace fedbandit
