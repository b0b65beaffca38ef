#pragma once

#include <string>

#include "common/base/time.h"
#include "common/config/limits.h"
#include "common/net/address.h"
#include "common/net/tokens.h"

namespace fedbandit {

// Whether a port opened there can be reached from this machine only. Resolves a name.
bool is_loopback(const Address& address);

// PEM files. With neither, the port speaks without TLS.
struct TlsFiles {
  std::string certificate;
  std::string key;
};

// How a port for clients is opened. At `limits.connections`, a newcomer takes the place of the
// connection that has been quiet for longest, among those not waiting for an answer.
struct PortSettings {
  Address address;
  Tokens tokens;  // Needed unless is_loopback(address).
  TlsFiles tls;
  Limits limits;
  // How long a peer may stall in the middle of a request, or leave its answers unread.
  Duration patience = std::chrono::seconds{30};
};

// How a client reaches such a port.
struct ClientSettings {
  std::string token;
  bool tls = false;
  std::string ca_file;  // Implies `tls`. Without it, the system's authorities are trusted.
  Duration patience = std::chrono::seconds{60};  // The longest silence while an answer is owed.
};

}  // namespace fedbandit
