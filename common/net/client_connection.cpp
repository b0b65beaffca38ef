#include "common/net/client_connection.h"

#include <format>

namespace fedbandit {
namespace {

constexpr int kChecksPerPatience = 4;

}  // namespace

void ClientConnection::connect(const Address& address, const TlsContext* tls,
                               const std::string& verified_host) {
  if (tls != nullptr) socket().use_tls(*tls, verified_host);
  socket().connect(address, shared_from_this());
  watch();
}

void ClientConnection::watch() {
  if (!watching_) check_silence(last_moved(), 0);
}

// Counts checks instead of reading the clock, so that time this process spent blocked or suspended
// is not blamed on the server.
void ClientConnection::check_silence(Clock::time_point last_seen, int silent_checks) {
  watching_ = !closed() && (!opened() || expects_answer());
  if (!watching_) return;
  if (last_moved() != last_seen) silent_checks = 0;
  if (silent_checks == kChecksPerPatience) {
    return close(std::format("{} has not answered for {:g} s", socket().peer().text(),
                             std::chrono::duration<double>{patience_}.count()));
  }
  watchdog_.start(patience_ / kChecksPerPatience, [this, seen = last_moved(), silent_checks] {
    check_silence(seen, silent_checks + 1);
  });
}

}  // namespace fedbandit
