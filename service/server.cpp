#include "service/server.h"

#include <sys/stat.h>

#include <random>

#include "service/logging.h"
#include "storage/rocks_store.h"

namespace fedbandit {
namespace {

std::unique_ptr<Store> open_data(const std::filesystem::path& folder, std::string_view role) {
  // The journal holds users' contexts, so nothing that a server writes is for others to read.
  ::umask(S_IRWXG | S_IRWXO);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw Error("--data: cannot create " + quote(folder.string()) + ": " + error.message());
  std::unique_ptr<Store> store = open_rocks_store(folder / "db");
  check_format(*store, role);
  return store;
}

}  // namespace

Server::Server(std::string role_name, ServerOptions given)
    : Server(std::move(role_name), std::move(given), BackgroundThreads()) {}

Server::Server(std::string role_name, ServerOptions given,
               const BackgroundThreads& /*while_starting*/)
    : role(std::move(role_name)),
      options(std::move(given)),
      config(load_config(options.config)),
      store(open_data(options.data, role)),
      committer(*store, [this](Task task) { loop.post(std::move(task)); }) {
  start_logging(options.log_format == "json");
}

PortSettings Server::client_port(const std::string& address) const {
  PortSettings port{
      .address = Address::parse(address), .tls = options.tls, .limits = config.limits};
  if (!is_loopback(port.address)) {
    port.tokens = {load_or_create_secret(file("client-token", options.client_token_file)),
                   load_or_create_secret(file("admin-token", options.admin_token_file))};
  }
  return port;
}

std::filesystem::path Server::file(std::string_view name, const std::string& given) const {
  return given.empty() ? std::filesystem::path(options.data) / name : std::filesystem::path(given);
}

void Server::run() {
  loop.run();
  if (last_fault_) throw Error(last_fault_->code, last_fault_->message);
}

void Server::stop() {
  committer.after(Durability::synced, [this](const Committer::Fault& fault) {
    last_fault_ = fault;
    loop.stop();
  });
}

std::uint64_t random_run() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1)(device);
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

}  // namespace fedbandit
