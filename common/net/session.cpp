#include "common/net/session.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace fedbandit {

void Session::start(Task on_gone) {
  on_gone_ = std::move(on_gone);
  socket().open_accepted(shared_from_this());
}

void Session::finish() {
  finishing_ = true;
  wake();
}

void Session::finish_soon() {
  if (!opened()) return close();
  linger_ = std::chrono::milliseconds{100};
  finish();
}

bool Session::has_stalled(Clock::time_point cutoff) const {
  if (lingering_since_) return *lingering_since_ < cutoff;
  if (!opened() || (must_earn_trust() && !trusted_)) return started_ < cutoff;
  const bool peers_turn = unsent() > 0 || (is_mid_request() && can_take_input());
  return peers_turn && last_moved() < cutoff;
}

bool Session::congested() const {
  constexpr std::size_t kMostUnsent = std::size_t{256} << 10;
  return unsent() >= kMostUnsent;
}

bool Session::wants_input() const { return finishing_ || can_take_input(); }

void Session::advance() {
  try {
    serve();
  } catch (const std::exception& error) {
    spdlog::warn("closed the connection from {}: {}", socket().peer().text(), error.what());
    return close();
  }
  // A peer that writes everything before it reads must be able to finish writing.
  if (finishing_) input().consume(input().text().size());
  if (input_ended() && can_take_input()) finishing_ = true;

  const bool was_congested = congested();
  pump();
  if (was_congested && !congested()) wake();
  if (finishing_ && !is_answering() && unsent() == 0) linger();
}

// Closing with input unread resets the connection, which can destroy answers that the peer has yet
// to read. So wait until it closes too, or goes quiet.
void Session::linger() {
  if (input_ended()) return close();
  if (!lingering_since_) {
    lingering_since_ = Clock::now();
    linger_timer_.emplace(loop());
    socket().stop_sending();
  }
  linger_timer_->start(linger_, [this] { close(); });
}

void Session::on_closed(const std::string&) {
  linger_timer_.reset();
  std::exchange(on_gone_, nullptr)();
}

}  // namespace fedbandit
