#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "common/net/event_loop.h"
#include "common/net/frame.h"
#include "common/net/port.h"
#include "common/net/secrets.h"

namespace fedbandit {

inline Address any_loopback_port() { return {"127.0.0.1", 0}; }

// Runs a loop on another thread for as long as it lives. Declare it after the loop's servers.
class LoopThread {
 public:
  explicit LoopThread(EventLoop& loop) : loop_(loop), thread_([&loop] { loop.run(); }) {}
  ~LoopThread() { loop_.stop(); }

  // Runs `task` on the loop and waits for it.
  void run(const Task& task) const;
  // Whether `condition`, asked on the loop, comes true within a generous time.
  [[nodiscard]] bool eventually(const std::function<bool()>& condition) const;

 private:
  EventLoop& loop_;
  std::jthread thread_;
};

// A blocking socket on loopback that says exactly what a test tells it to.
class RawClient {
 public:
  explicit RawClient(const Address& address);
  RawClient(const RawClient&) = delete;
  ~RawClient();

  void send(std::string_view bytes) const;
  // Repeats `bytes`, never reading, until the server stops taking them or `most` have gone.
  // Returns how many went.
  std::size_t flood(std::string_view bytes, std::size_t most) const;
  void stop_sending() const;

  // These return less if the server closes first, and throw if it stays silent.
  std::string read(std::size_t count);
  std::string read_through(std::string_view ending);
  std::string read_to_end() { return read(std::string::npos); }
  std::string read_response();

 private:
  bool receive();

  int socket_;
  std::string received_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A self-signed certificate for `host`, and its key.
TlsFiles write_certificate(const TemporaryFolder& folder, const std::string& host);

// A frame of one segment, whose words all hold `value`.
std::string make_frame(Word value, std::size_t words = 1);

}  // namespace fedbandit
