#include "service/server.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <random>

#include "common/net/local_servers.h"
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
      hangups(loop, [this] { reload(); }),
      config(load_config(options.config)),
      store(open_data(options.data, role)),
      credentials({file("client-token", options.client_token_file),
                   file("admin-token", options.admin_token_file), options.tls},
                  options.client_token_file.empty()),
      committer(*store, [this](Task task) { loop.post(std::move(task)); }) {
  start_logging(options.log_format == "json");
  on_hangup("tokens", [this] { credentials.reload_tokens(); });
  if (options.tls.certificate.empty()) return;
  on_hangup("certificate", [this] { credentials.reload_certificate(); });
}

PortSettings Server::client_port(const std::string& address) const {
  return {.address = Address::parse(address),
          .credentials = credentials.credentials(),
          .limits = config.limits};
}

std::filesystem::path Server::file(std::string_view name, const std::string& given) const {
  return given.empty() ? std::filesystem::path(options.data) / name : std::filesystem::path(given);
}

void Server::on_hangup(std::string what, Task reload) {
  reloads_.emplace_back(std::move(what), std::move(reload));
}

void Server::reload() {
  for (const auto& [what, task] : reloads_) {
    try {
      task();
      spdlog::info("reloaded the {}", what);
    } catch (const std::exception& error) {
      spdlog::error("kept the old {}: {}", what, error.what());
    }
  }
  credentials.warn_of_expiry(Now::read().wall);
}

void Server::run(const Address& http, Task shut_down) {
  const std::filesystem::path& admin_token = credentials.paths().admin_token;
  std::optional<LocalServerRecord> record;
  try {
    record.emplace(LocalServer{http, !options.tls.certificate.empty(), admin_token});
  } catch (const Error& error) {
    spdlog::info("admin commands need --token-file {}, as this process {}", admin_token.string(),
                 error.what());
  }
  const auto check_certificate = [this] { credentials.warn_of_expiry(Now::read().wall); };
  check_certificate();
  const Ticker daily(loop, std::chrono::days(1), check_certificate);
  loop.on_termination([&] {
    record.reset();
    shut_down();
  });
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

}  // namespace fedbandit
