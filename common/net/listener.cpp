#include "common/net/listener.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

namespace fedbandit {
namespace {

constexpr Duration kAcceptRetry{20};
constexpr Duration kDrainDeadline = std::chrono::seconds{5};
constexpr int kSweepsPerPatience = 4;

// Raises the limit on open files as far as it goes, and returns one port's share of it. A process
// has two ports, and its database must never go short.
std::size_t claim_descriptors() {
  constexpr rlim_t kReserved = 512;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return (limit.rlim_cur - std::min(kReserved, limit.rlim_cur / 2)) / 2;
}

}  // namespace

Listener::Listener(EventLoop& loop, const PortSettings& settings, MakeSession make_session)
    : loop_(loop),
      credentials_(settings.credentials),
      make_session_(std::move(make_session)),
      patience_(settings.patience),
      most_connections_(std::min(settings.limits.connections, claim_descriptors())),
      acceptor_(loop, settings.address),
      accept_timer_(loop),
      sweep_timer_(loop),
      drain_timer_(loop) {
  accept_next();
}

// NOLINTNEXTLINE(bugprone-exception-escape): Asio declares that cancelling a timer may throw.
Listener::~Listener() {
  on_drained_ = nullptr;
  close_all();
}

void Listener::accept_next() {
  // If everyone is waiting for an answer, further newcomers wait in the kernel's queue.
  if (sessions_.size() > most_connections_ && !evict_quietest()) {
    return accept_timer_.start(kAcceptRetry, [this] { accept_next(); });
  }
  acceptor_.accept([this](std::unique_ptr<Socket> socket, std::error_code error) {
    if (!error) admit(std::move(socket));
    const bool no_descriptors = error == std::errc::too_many_files_open ||
                                error == std::errc::too_many_files_open_in_system;
    if (!error || (no_descriptors && evict_quietest())) return accept_next();
    accept_timer_.start(kAcceptRetry, [this] { accept_next(); });
  });
}

void Listener::admit(std::unique_ptr<Socket> socket) {
  if (credentials_->tls) socket->use_tls(*credentials_->tls);
  const auto place = sessions_.insert(sessions_.end(), make_session_(std::move(socket)));
  (*place)->start([this, place] {
    sessions_.erase(place);
    report_if_drained();
  });
  if (sessions_.size() == 1) sweep();
}

// Spares the newest, which has had no chance to speak. Strangers go well before trusted peers.
bool Listener::evict_quietest() {
  Session* victim = nullptr;
  auto earliest = Connection::Clock::time_point::max();
  for (const std::shared_ptr<Session>& session : sessions_) {
    const auto rank = session->last_moved() + (session->trusted() ? patience_ : Duration{});
    if (rank < earliest && !session->owes_answer() && session != sessions_.back()) {
      victim = session.get();
      earliest = rank;
    }
  }
  if (victim != nullptr) victim->close();
  return victim != nullptr;
}

// One timer for all, since a deadline for each request would cost a quarter of the request rate.
void Listener::sweep() {
  const auto cutoff = Connection::Clock::now() - patience_;
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    Session& session = **next++;
    if (session.has_stalled(cutoff)) session.close();
  }
  if (!sessions_.empty()) sweep_timer_.start(patience_ / kSweepsPerPatience, [this] { sweep(); });
}

void Listener::drain(Task done) {
  acceptor_.close();
  accept_timer_.cancel();
  on_drained_ = std::move(done);
  drain_timer_.start(kDrainDeadline, [this] { close_all(); });
  for (auto next = sessions_.begin(); next != sessions_.end();) (*next++)->finish_soon();
  report_if_drained();
}

void Listener::close_all() {
  while (!sessions_.empty()) sessions_.front()->close();
}

void Listener::report_if_drained() {
  if (on_drained_ && sessions_.empty()) loop_.post(std::exchange(on_drained_, nullptr));
}

}  // namespace fedbandit
