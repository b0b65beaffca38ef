#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/net/event_loop.h"
#include "common/net/port.h"
#include "learner/config/config.h"
#include "service/background.h"
#include "service/credential_files.h"
#include "storage/committer.h"

namespace fedbandit {

// The flags that a node and a coordinator share.
struct ServerOptions {
  std::string data;
  std::string listen;
  std::string http;
  std::string config;
  std::string join_token_file;
  std::string client_token_file;
  std::string admin_token_file;
  TlsFiles tls;
  std::string log_format = "text";
};

// What either role runs on: its configuration, its disk and its one loop.
class Server {
 public:
  // Throws Error if the configuration, the data directory or the credentials are unfit.
  Server(std::string role, ServerOptions options);

  [[nodiscard]] PortSettings client_port(const std::string& address) const;
  // `given`, or else the file of that name in the data directory.
  [[nodiscard]] std::filesystem::path file(std::string_view name,
                                           const std::string& given = {}) const;
  // Has each SIGHUP call `reload`, which throws Error to keep `what` as it was.
  void on_hangup(std::string what, Task reload);

  // Runs the loop until stop(). SIGTERM or SIGINT calls `shut_down`, and until then this user's
  // commands can find the token for `http`. Throws Error if the last writes failed.
  void run(const Address& http, Task shut_down);
  // Stops once everything that was submitted is on disk.
  void stop();

  const std::string role;
  const ServerOptions options;
  EventLoop loop;
  const HangupHandler hangups;  // Made before anything that takes long.
  const Config config;
  const std::unique_ptr<Store> store;
  CredentialFiles credentials;
  Committer committer;

 private:
  Server(std::string role, ServerOptions options, const BackgroundThreads& while_starting);
  void reload();

  std::vector<std::pair<std::string, Task>> reloads_;
  Committer::Fault last_fault_;
};

// Random bits from the system, never 0.
std::uint64_t random_run();

}  // namespace fedbandit
