#pragma once

#include "common/net/connection.h"

namespace fedbandit {

// The client's side of a connection, which gives up on a server that stays silent.
class ClientConnection : public Connection {
 public:
  // What is put in output() meanwhile goes once it has opened. `tls` may be null, and the
  // certificate must be for `verified_host` unless that is empty.
  void connect(const Address& address, const TlsContext* tls, const std::string& verified_host);

 protected:
  ClientConnection(EventLoop& loop, Duration patience)
      : Connection(loop, std::make_unique<Socket>(loop)), patience_(patience), watchdog_(loop) {}

  [[nodiscard]] virtual bool expects_answer() const = 0;
  // Call it whenever expects_answer() may have turned true.
  void watch();

 private:
  [[nodiscard]] bool wants_input() const final { return true; }
  void check_silence(Clock::time_point last_seen, int silent_checks);

  Duration patience_;
  Timer watchdog_;
  bool watching_ = false;
};

}  // namespace fedbandit
