#pragma once

#include <functional>
#include <memory>

#include "common/base/time.h"

namespace boost::asio {
class io_context;
}

namespace fedbandit {

using Task = std::function<void()>;

// Runs every callback of the servers, clients and timers made on it, on one thread. It must
// outlive them. Only post() and stop() may be called from other threads.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  // Sleeps while there is nothing to do, and returns after stop(). It may be called again. An
  // exception from a task or a timer comes out of here.
  void run();
  void stop();

  void post(Task task);
  // Runs `task` once the handlers that are ready now have run. Gathers a batch without waiting.
  void defer(Task task);
  // Runs `task` at the first SIGTERM or SIGINT. A second one ends the process.
  void on_termination(Task task);

  [[nodiscard]] boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Holds at most one waiting task, which never runs after cancel() or destruction.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  ~Timer();

  // Replaces the task that was waiting.
  void start(Duration delay, Task task);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Calls a task every `period`.
class Ticker {
 public:
  Ticker(EventLoop& loop, Duration period, Task task);

 private:
  void wait();

  Timer timer_;
  Duration period_;
  Task task_;
};

// Calls a task after each SIGHUP, which does not end the process while this lives. One that comes
// before the loop runs is kept until it does.
class HangupHandler {
 public:
  HangupHandler(EventLoop& loop, Task task);
  ~HangupHandler();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedbandit
