#include "common/net/dialer.h"

#include <format>
#include <utility>

namespace fedbandit {
namespace {

std::string connection_fault(const Address& address, const boost::system::error_code& error) {
  if (error == asio::error::connection_refused) return "nothing is listening at " + address.text();
  return std::format("cannot connect to {}: {}", address.text(), error.message());
}

}  // namespace

Dialer::Dialer(const Executor& executor, Address address, TlsChoice tls, Done done)
    : address_(std::move(address)),
      tls_(std::move(tls)),
      done_(std::move(done)),
      resolver_(executor),
      head_start_(executor) {}

void Dialer::start() {
  resolver_.async_resolve(
      address_.host, std::to_string(address_.port), Resolver::numeric_service,
      [this, alive = shared_from_this()](const auto& error, const Resolver::results_type& found) {
        if (error) fault_ = connection_fault(address_, error);
        untried_.assign(found.begin(), found.end());
        try_next();
      });
}

void Dialer::try_next() {
  constexpr std::chrono::milliseconds kHeadStart{250};  // As the RFC recommends.
  if (!done_) return;
  if (untried_.empty()) {
    if (racing_.empty()) finish(std::unexpected(fault_));
    return;
  }
  const auto stream = racing_.emplace_back(std::make_shared<TcpStream>(resolver_.get_executor()));
  stream->socket.async_connect(untried_.front(),
                               [alive = shared_from_this(), stream](const auto& error) {
                                 alive->on_connected(stream, error);
                               });
  untried_.pop_front();
  head_start_.expires_after(kHeadStart);
  head_start_.async_wait([alive = shared_from_this()](const auto& cancelled) {
    if (!cancelled) alive->try_next();
  });
}

void Dialer::on_connected(const std::shared_ptr<TcpStream>& stream,
                          const boost::system::error_code& error) {
  if (!done_) return;
  if (error) {
    // A failed handshake says more than a failed connection.
    if (fault_.empty()) fault_ = connection_fault(address_, error);
    return give_up_on(stream);
  }
  stream->open(asio::ssl::stream_base::client, tls_, address_,
               std::bind_front(&Dialer::on_opened, shared_from_this(), stream));
}

void Dialer::on_opened(const std::shared_ptr<TcpStream>& stream, const std::string& fault) {
  if (!done_) return;
  if (!fault.empty()) {
    fault_ = fault;
    return give_up_on(stream);
  }
  std::erase(racing_, stream);
  finish(stream);
}

void Dialer::give_up_on(const std::shared_ptr<TcpStream>& stream) {
  std::erase(racing_, stream);
  try_next();
}

void Dialer::finish(std::expected<std::shared_ptr<TcpStream>, std::string> result) {
  const Done done = done_;
  cancel();
  done(std::move(result));
}

void Dialer::cancel() {
  for (const auto& loser : std::exchange(racing_, {})) loser->close();
  head_start_.cancel();
  done_ = nullptr;
}

}  // namespace fedbandit
