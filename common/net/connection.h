#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "common/net/input_buffer.h"
#include "common/net/socket.h"

namespace fedbandit {

// A buffered socket. A protocol derives from it and turns input() into output() in advance().
class Connection : public SocketEvents, public std::enable_shared_from_this<Connection> {
 public:
  using Clock = std::chrono::steady_clock;

  // At once, dropping what is unsent.
  void close(const std::string& reason = {});
  [[nodiscard]] bool opened() const { return opened_; }
  [[nodiscard]] bool closed() const { return closed_; }
  // When a byte last went either way.
  [[nodiscard]] Clock::time_point last_moved() const { return last_moved_; }
  [[nodiscard]] Socket& socket() const { return *socket_; }

 protected:
  Connection(EventLoop& loop, std::unique_ptr<Socket> socket)
      : loop_(loop), socket_(std::move(socket)) {}

  // Called on opening, after each read or write, and after wake(). Never re-entered.
  virtual void advance() = 0;
  [[nodiscard]] virtual bool wants_input() const = 0;
  virtual void on_closed(const std::string& reason) = 0;

  [[nodiscard]] EventLoop& loop() const { return loop_; }
  [[nodiscard]] InputBuffer& input() { return input_; }
  [[nodiscard]] bool has_input() const { return !input_.text().empty(); }
  [[nodiscard]] bool input_ended() const { return input_ended_; }

  // Append to it. It is sent after advance(), or by pump().
  [[nodiscard]] std::string& output() { return output_; }
  [[nodiscard]] std::size_t unsent() const { return output_.size() + sending_.size() - sent_; }

  // Starts whatever write and read are due.
  void pump();
  // Has advance() called soon.
  void wake();

 private:
  void on_opened() override;
  void on_read(std::size_t bytes) override;
  void on_written(std::size_t bytes) override;
  void on_failed(const std::string& reason) override { close(reason); }
  void step();
  void start_writing();

  EventLoop& loop_;
  std::unique_ptr<Socket> socket_;
  InputBuffer input_;
  std::string output_;
  std::string sending_;  // Not empty exactly while a write is under way.
  std::size_t sent_ = 0;
  Clock::time_point last_moved_ = Clock::now();
  bool waking_ = false;
  bool opened_ = false;
  bool reading_ = false;
  bool input_ended_ = false;
  bool closed_ = false;
};

}  // namespace fedbandit
