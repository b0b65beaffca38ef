#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "common/net/event_loop.h"
#include "common/net/port.h"
#include "learner/config/config.h"
#include "service/background.h"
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
  // Throws Error if the configuration or the data directory is unfit.
  Server(std::string role, ServerOptions options);

  // Creates the tokens if the address needs them and they are missing.
  [[nodiscard]] PortSettings client_port(const std::string& address) const;
  // `given`, or else the file of that name in the data directory.
  [[nodiscard]] std::filesystem::path file(std::string_view name,
                                           const std::string& given = {}) const;

  // Runs the loop until stop(). Throws Error if the last writes failed.
  void run();
  // Stops once everything that was submitted is on disk.
  void stop();

  const std::string role;
  const ServerOptions options;
  const Config config;
  EventLoop loop;
  const std::unique_ptr<Store> store;
  Committer committer;

 private:
  Server(std::string role, ServerOptions options, const BackgroundThreads& while_starting);

  Committer::Fault last_fault_;
};

// Random bits from the system, never 0.
std::uint64_t random_run();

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

}  // namespace fedbandit
