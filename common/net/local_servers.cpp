#include "common/net/local_servers.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>
#include <format>
#include <fstream>
#include <sstream>
#include <vector>

#include "common/base/error.h"
#include "common/net/port.h"

namespace fedbandit {
namespace {

namespace fs = std::filesystem;

fs::path record_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (const fs::path state = variable("XDG_STATE_HOME"); state.is_absolute())
    return state / "fedbandit";
  fs::path home = variable("HOME");
  if (!home.is_absolute()) {
    const passwd* user = ::getpwuid(::geteuid());
    home = user == nullptr ? "/" : user->pw_dir;
  }
  return home / ".local/state/fedbandit";
}

// Machines and network namespaces may share a home, but each has its own 127.0.0.1.
std::string record_prefix() {
  utsname machine{};
  struct stat network{};
  ::uname(&machine);
  ::stat("/proc/self/ns/net", &network);
  return std::format("server-{}-{}-", machine.nodename, network.st_ino);
}

// This user's records of servers on this network that are still running.
std::vector<fs::path> live_records() {
  std::vector<fs::path> records;
  const std::string prefix = record_prefix();
  std::error_code no_folder;
  for (const fs::path& path : fs::directory_iterator(record_folder(), no_folder)) {
    if (!path.filename().string().starts_with(prefix)) continue;
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    const absl::Cleanup close = [descriptor] { ::close(descriptor); };
    struct stat file{};
    // An empty one is about to be locked.
    if (::fstat(descriptor, &file) != 0 || file.st_uid != ::geteuid() || file.st_size == 0)
      continue;
    if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) {
      ::unlink(path.c_str());
    } else if (errno == EWOULDBLOCK) {
      records.push_back(path);
    }
  }
  return records;
}

bool leads_to(const Address& wanted, const Address& bound) {
  if (wanted.host == bound.host) return true;
  const bool covers = bound.host == "::" || (bound.host == "0.0.0.0" && !wanted.host.contains(':'));
  return covers && is_loopback(wanted);
}

}  // namespace

LocalServerRecord::LocalServerRecord(const LocalServer& server)
    : path_(record_folder() / (record_prefix() + "XXXXXX")) {
  std::ignore = live_records();
  std::ostringstream line;
  line << server.address.host << ' ' << server.address.port << ' ' << server.tls << ' '
       << fs::absolute(server.token_file) << '\n';
  std::error_code ignored;  // Creating the file reports it.
  fs::create_directories(record_folder(), ignored);
  descriptor_ = ::mkostemp(path_.data(), O_CLOEXEC);
  const std::string_view text = line.view();
  if (descriptor_ >= 0 && ::flock(descriptor_, LOCK_EX) == 0 &&
      ::write(descriptor_, text.data(), text.size()) == std::ssize(text)) {
    return;
  }
  const std::string reason = std::strerror(errno);
  if (descriptor_ >= 0) {
    ::unlink(path_.c_str());
    ::close(descriptor_);
  }
  throw Error(std::format("cannot write in {}: {}", quote(record_folder().string()), reason));
}

LocalServerRecord::~LocalServerRecord() {
  ::unlink(path_.c_str());
  ::close(descriptor_);
}

std::optional<LocalServer> find_local_server(const Address& address) {
  for (const fs::path& record : live_records()) {
    LocalServer server;
    std::ifstream line(record);
    line >> server.address.host >> server.address.port >> server.tls >> server.token_file;
    if (!line || server.address.port != address.port) continue;
    for (const Address& candidate : resolve(address)) {
      if (leads_to(candidate, server.address))
        return LocalServer{candidate, server.tls, server.token_file};
    }
  }
  return std::nullopt;
}

}  // namespace fedbandit
