#include "common/net/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace fedbandit {

namespace asio = boost::asio;

struct EventLoop::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
  std::optional<asio::signal_set> signals;
  std::vector<Task> deferred;
  std::vector<Task> running;

  // What these tasks defer waits for the next turn, so that they cannot starve the sockets.
  void run_deferred() {
    running.clear();
    running.swap(deferred);
    for (Task& task : running) std::exchange(task, nullptr)();
  }
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  state_->context.run();
  state_->context.restart();
}

void EventLoop::stop() { state_->context.stop(); }

void EventLoop::post(Task task) { asio::post(state_->context, std::move(task)); }

void EventLoop::defer(Task task) {
  if (state_->deferred.empty()) asio::post(state_->context, [this] { state_->run_deferred(); });
  state_->deferred.push_back(std::move(task));
}

void EventLoop::on_termination(Task task) {
  state_->signals.emplace(state_->context, SIGTERM, SIGINT);
  state_->signals->async_wait([this, task = std::move(task)](const auto& error, int) {
    if (error) return;
    state_->signals->clear();
    task();
  });
}

asio::io_context& EventLoop::context() { return state_->context; }

struct Timer::State {
  explicit State(asio::io_context& context) : timer(context) {}

  asio::steady_timer timer;
  // Asio cannot cancel a wait that has already expired, so each wait checks that it is the latest.
  std::uint64_t generation = 0;
  Task task;
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(loop.context())) {}
Timer::~Timer() = default;

void Timer::start(Duration delay, Task task) {
  state_->task = std::move(task);
  state_->timer.expires_after(delay);
  state_->timer.async_wait(
      [weak = std::weak_ptr{state_}, generation = ++state_->generation](const auto&) {
        const std::shared_ptr<State> state = weak.lock();
        if (state && state->generation == generation) std::exchange(state->task, nullptr)();
      });
}

void Timer::cancel() {
  ++state_->generation;
  state_->task = nullptr;
  state_->timer.cancel();
}

Ticker::Ticker(EventLoop& loop, Duration period, Task task)
    : timer_(loop), period_(period), task_(std::move(task)) {
  wait();
}

void Ticker::wait() {
  timer_.start(period_, [this] {
    wait();
    task_();
  });
}

struct HangupHandler::State {
  asio::signal_set signals;
  Task task;

  void wait() {
    signals.async_wait([this](const auto& error, int) {
      if (error) return;
      wait();
      task();
    });
  }
};

HangupHandler::HangupHandler(EventLoop& loop, Task task)
    : state_(new State{asio::signal_set(loop.context()), std::move(task)}) {
  state_->signals.add(SIGHUP, asio::signal_set::flags::restart);
  state_->wait();
}

HangupHandler::~HangupHandler() = default;

}  // namespace fedbandit
