#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "common/net/port.h"
#include "common/net/session.h"

namespace fedbandit {

// One port and its sessions: it keeps their number within the limit and closes those that stall.
class Listener {
 public:
  using MakeSession = std::function<std::shared_ptr<Session>(std::unique_ptr<Socket>)>;

  // Uses the settings' address, certificate, connection limit and patience. Throws Error.
  Listener(EventLoop& loop, const PortSettings& settings, MakeSession make_session);
  ~Listener();  // NOLINT(bugprone-exception-escape)

  [[nodiscard]] const Address& address() const { return acceptor_.address(); }
  [[nodiscard]] bool is_loopback() const { return acceptor_.is_loopback(); }
  [[nodiscard]] std::size_t connections() const { return sessions_.size(); }

  void drain(Task done);

 private:
  void accept_next();
  void admit(std::unique_ptr<Socket> socket);
  bool evict_quietest();
  void sweep();
  void close_all();
  void report_if_drained();

  EventLoop& loop_;
  std::shared_ptr<const Credentials> credentials_;
  MakeSession make_session_;
  Duration patience_;
  std::size_t most_connections_;
  Acceptor acceptor_;
  std::list<std::shared_ptr<Session>> sessions_;  // Oldest first.
  Timer accept_timer_;
  Timer sweep_timer_;
  Timer drain_timer_;
  Task on_drained_;
};

}  // namespace fedbandit
