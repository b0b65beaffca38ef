#pragma once

#include <memory>
#include <optional>

#include "common/net/connection.h"

namespace fedbandit {

// The server's side of one connection: when to stop serving it, and how to part without losing
// an answer.
class Session : public Connection {
 public:
  // `on_gone` is called when it closes.
  void start(Task on_gone);
  // Takes no more requests, and closes once the answers that are owed have been delivered.
  void finish();
  // The same, for a server that is about to exit and cannot wait for the peer's goodbye.
  void finish_soon();

  // Whether it is the server that the peer is waiting for.
  [[nodiscard]] virtual bool owes_answer() const = 0;
  // Whether the peer has made a request that the port's guard let through.
  [[nodiscard]] bool trusted() const { return trusted_; }
  [[nodiscard]] bool has_stalled(Clock::time_point cutoff) const;

 protected:
  using Connection::Connection;

  // Handles the requests in input(). An exception closes the connection.
  virtual void serve() = 0;
  // Whether another request, or more of this one, could be taken now.
  [[nodiscard]] virtual bool can_take_input() const = 0;
  [[nodiscard]] virtual bool is_mid_request() const = 0;
  // Whether more output is to come, even if no more input does.
  [[nodiscard]] virtual bool is_answering() const { return owes_answer(); }
  // Whether the peer is closed for staying untrusted too long.
  [[nodiscard]] virtual bool must_earn_trust() const { return false; }
  void on_closed(const std::string& reason) override;

  void set_trusted() { trusted_ = true; }
  [[nodiscard]] bool finishing() const { return finishing_; }
  // Whether the peer must read some of its answers before it gets more.
  [[nodiscard]] bool congested() const;

 private:
  void advance() final;
  [[nodiscard]] bool wants_input() const final;
  void linger();

  Task on_gone_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> lingering_since_;
  std::optional<Timer> linger_timer_;
  Duration linger_ = std::chrono::seconds{2};
  bool trusted_ = false;
  bool finishing_ = false;
};

}  // namespace fedbandit
