#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <span>
#include <vector>

#include "tests/benchmarks/load/connection.h"
#include "tests/benchmarks/load/protocol.h"

namespace fedbandit {

struct LoadPattern {
  std::uint64_t port = 0;
  double seconds = 1;
  std::uint64_t connections = 1;
  std::uint64_t depth = 1;  // Requests kept in flight on each connection.
  double rate = 0;          // If set, events a second, however the server keeps up.
};

struct LoadResult {
  double seconds = 0;
  double rewards = 0;
  std::vector<double> latencies;  // Of each decide request, in microseconds.
};

// Sends decide requests and rewards every decision, in the same way whatever the protocol.
class Driver {
 public:
  Driver(Protocol& protocol, std::span<const Question> questions, const LoadPattern& pattern)
      : protocol_(&protocol), questions_(questions), pattern_(pattern) {
    for (std::uint64_t i = 0; i < (paced() ? 2 : pattern.connections); ++i) {
      lanes_.emplace_back(static_cast<std::uint16_t>(pattern.port));
    }
  }

  LoadResult run() {
    start_ = Clock::now();
    end_ = after(pattern_.seconds);
    while (Clock::now() < end_ || acknowledged_ < asked_) {
      if (Clock::now() > end_ + kPatience) throw Error("the server stopped answering");
      ask();
      exchange();
    }
    result_.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    return result_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kPatience{60};
  // Waking for every arrival would take a core from the server. The delay counts as latency.
  static constexpr std::chrono::nanoseconds kShortestWait = std::chrono::microseconds(50);

  struct Awaited {
    const Question* question = nullptr;  // Null for a reward.
    Clock::time_point since;
  };
  struct Lane {
    explicit Lane(std::uint16_t port) : connection(port) {}

    Connection connection;
    std::deque<Awaited> awaited;
  };

  [[nodiscard]] bool paced() const { return pattern_.rate > 0; }
  [[nodiscard]] Clock::time_point after(double seconds) const {
    return start_ + std::chrono::floor<Clock::duration>(std::chrono::duration<double>(seconds));
  }
  [[nodiscard]] Clock::time_point next_arrival() const {
    return after(static_cast<double>(asked_) / pattern_.rate);
  }

  void ask() {
    const Clock::time_point now = Clock::now();
    if (paced()) {
      // Latency counts from when a request was due, so a stall cannot hide by delaying the rest.
      while (next_arrival() < std::min(now, end_)) ask(lanes_.front(), next_arrival());
    } else if (now < end_) {
      for (Lane& lane : lanes_) {
        while (lane.awaited.size() < pattern_.depth) ask(lane, now);
      }
    }
  }

  void ask(Lane& lane, Clock::time_point since) {
    const Question& question = questions_[asked_++ % questions_.size()];
    lane.connection.output() += question.message;
    lane.awaited.push_back({&question, since});
  }

  void exchange() {
    polled_.clear();
    for (Lane& lane : lanes_) {
      lane.connection.send();
      polled_.push_back(lane.connection.interest());
    }
    std::chrono::nanoseconds wait = std::chrono::milliseconds(10);
    if (paced() && next_arrival() < end_) {
      wait = std::clamp(next_arrival() - Clock::now(), kShortestWait, wait);
    }
    const timespec timeout{0, wait.count()};
    ::ppoll(polled_.data(), polled_.size(), &timeout, nullptr);
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if ((polled_[i].revents & ~POLLOUT) != 0) read_replies(lanes_[i]);
    }
  }

  void read_replies(Lane& lane) {
    lane.connection.receive();
    const Clock::time_point now = Clock::now();
    std::string& input = lane.connection.input();
    std::string_view unread = input;
    while (const std::size_t size = protocol_->reply_size(unread)) {
      on_reply(lane, unread.substr(0, size), now);
      unread.remove_prefix(size);
    }
    input.erase(0, input.size() - unread.size());
  }

  void on_reply(Lane& lane, std::string_view reply, Clock::time_point now) {
    if (lane.awaited.empty()) throw Error("the server answered what was not asked");
    const Awaited awaited = lane.awaited.front();
    lane.awaited.pop_front();
    if (awaited.question == nullptr) {
      protocol_->check_acknowledgement(reply);
      ++acknowledged_;
      return;
    }
    result_.latencies.push_back(
        std::chrono::duration<double, std::micro>(now - awaited.since).count());
    // Answers keep their order, so at a fixed rate rewards, which wait for the disk, go apart.
    Lane& back = paced() ? lanes_.back() : lane;
    result_.rewards += protocol_->append_reward(*awaited.question, reply, back.connection.output());
    back.awaited.emplace_back();
  }

  Protocol* protocol_;
  std::span<const Question> questions_;
  LoadPattern pattern_;
  std::deque<Lane> lanes_;
  std::vector<pollfd> polled_;
  Clock::time_point start_;
  Clock::time_point end_;
  std::size_t asked_ = 0;
  std::size_t acknowledged_ = 0;
  LoadResult result_;
};

}  // namespace fedbandit
